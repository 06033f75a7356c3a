import {
  type BacktestReport,
  backtest,
  compileRules,
  type Problem,
  RuleFileError,
  type RuleSet,
  type RuleSource,
} from '../../rules/index.js';
import type { TraceEntry } from '../../trace/index.js';
import { assembleJob, type LoadedJob } from '../grading/assemble-job.js';
import { markWorkingOn } from '../grading/progress.js';

const MOST_SECONDS = 20;

export interface DraftRequest {
  /** Every source, with the draft among them. */
  draft: RuleSource[];
  /** From review decisions. They replace a file's labels. */
  labels: Map<string, TraceEntry['label']>;
}

/** A draft with problems has no report. */
export interface DraftResult {
  problems: Problem[];
  report?: BacktestReport;
}

export async function backtestDraft(job: LoadedJob & DraftRequest, baseline: RuleSet): Promise<DraftResult> {
  let rules: RuleSet;
  // This starts the watchdog, so that a draft which never compiles cannot keep the thread.
  markWorkingOn(job.progress, -1);
  try {
    // `compileRules` opens no file but the built-in pack, so an `include` reaches only the sources given.
    rules = compileRules(job.draft);
  } catch (error) {
    if (error instanceof RuleFileError) return { problems: error.problems };
    throw error;
  }
  return { problems: [], report: await backtest(entriesOf(job), rules, { baseline }) };
}

function* entriesOf(job: LoadedJob & DraftRequest): Iterable<TraceEntry> {
  const deadline = performance.now() + MOST_SECONDS * 1000;
  for (const { entry, index } of assembleJob(job)) {
    if (performance.now() > deadline) return;
    markWorkingOn(job.progress, index);
    yield job.labels.has(entry.trace.id) ? { ...entry, label: job.labels.get(entry.trace.id) } : entry;
  }
}
