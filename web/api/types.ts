// The server's own types, so that a change to a reply breaks the page's type check. None of its code is bundled.
import type { describeViews, EXAMPLE_QUERIES } from '../../store/index.js';

export type { OverviewReply } from '../../grader-service/api/overview.js';
export type { QueueItem, QueueReply } from '../../grader-service/api/review.js';
export type { BacktestReply, HealthReply } from '../../grader-service/api/rule-trials.js';
export type { SearchReply } from '../../grader-service/api/search.js';
export type { StoredEntry } from '../../grader-service/reader.js';
export type {
  BacktestExample,
  BacktestReport,
  Problem as RuleProblem,
  Rate,
  RuleSource,
} from '../../rules/index.js';
export type { Decided, Decision, Facets, Figures, QueryResult, Review, TraceSummary } from '../../store/index.js';
export type { Evidence, Finding, Json, Span, Step, Trace, Verdict } from '../../trace/index.js';

export interface QuerySchema {
  views: ReturnType<typeof describeViews>;
  examples: typeof EXAMPLE_QUERIES;
}
