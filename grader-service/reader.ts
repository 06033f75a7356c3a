import pLimit from 'p-limit';
import type { RuleSource } from '../rules/index.js';
import {
  type Location,
  listPositions,
  locate,
  type Review,
  reviewsOf,
  type Store,
  summariesOf,
  verdictsOf,
} from '../store/index.js';
import type { TraceEntry, Verdict } from '../trace/index.js';
import type { Moment } from './grading/phase.js';
import { type Job, planJobs } from './grading/plan.js';
import type { RuleText } from './grading/worker.js';
import { Workers } from './grading/workers.js';
import type { LiveRules } from './live-rules.js';
import type { DraftResult } from './reading/backtest-job.js';
import type { CaseFile } from './reading/case-job.js';
import type { EntryForm } from './reading/entries-job.js';

/** A stored trace as rules see it. A review decision, where there is one, gives its `label`. */
export interface StoredEntry extends TraceEntry {
  /** Null until it is graded. */
  verdict: Verdict | null;
  review?: Review;
}

const LABELS: Record<Review['decision'], TraceEntry['label']> = {
  agent: 'fail',
  rule: 'pass',
  fine: 'pass',
  // The agent did as it was told, and the rule reported what it saw: that says nothing about the rule's accuracy.
  contract: undefined,
};

const BACKTEST_BYTES = 64 * 2 ** 20;
/** A case looks through this many of its agent's latest traces for results that it lacks. */
const CASE_NEIGHBOURS = 200;
const THREADS = 2;
// Several jobs to a page, so that one is read while another is assembled.
const JOB_BYTES = 3 * 2 ** 20;
const CASE_BYTES = 8 * 2 ** 20;

/** Rebuilds stored traces for the API, on a thread of its own so that neither ingest nor grading waits. */
export class Reader {
  readonly #store: Store;
  readonly #rules: LiveRules;
  readonly #idleSeconds: number;
  readonly #workers: Workers;
  // One at a time, which leaves a thread for reading traces.
  readonly #backtests = pLimit(1);

  constructor(store: Store, rules: LiveRules, idleSeconds: number, maskKey: string) {
    this.#rules = rules;
    this.#store = store;
    this.#idleSeconds = idleSeconds;
    this.#workers = new Workers({ connection: store.api, minThreads: 0, maxThreads: THREADS, maskKey });
  }

  /** Each `StoredEntry` as JSON, in the order given. */
  async entries(traces: Location[], form: EntryForm): Promise<Buffer[]> {
    const store = this.#store;
    const ids = traces.map(({ traceId }) => traceId);
    const [verdicts, reviews] = await Promise.all([verdictsOf(store, ids), reviewsOf(store, ids)]);
    // A verdict may be newer than the look-up, and the trace must hold every step that a finding can point at.
    const whole = traces.map((trace) => ({
      ...trace,
      stamps: [...trace.stamps, ...(verdicts.get(trace.traceId)?.stamps ?? [])],
    }));
    const jobs = await planJobs(store.api, whole, 'these', JOB_BYTES);
    const moment = this.#moment();
    const extra = { form, rules: this.#rules.text };
    const made = await pLimit(THREADS).map(jobs, (job) => this.#workers.run('entriesTask', job, moment, extra));
    const entries = new Map(made.flat());
    return ids.flatMap((id) => {
      const [entry, review] = [entries.get(id), reviews.get(id)];
      // Of two equal keys the later counts, so a decision's label replaces a file's.
      const rest = { verdict: verdicts.get(id)?.verdict ?? null, review, label: review && LABELS[review.decision] };
      return entry ? Buffer.concat([entry.subarray(0, -1), Buffer.from(`,${JSON.stringify(rest).slice(1)}`)]) : [];
    });
  }

  /** What is stored of a trace, each record once, as a JSON array. Nothing when the id is not stored. */
  async evidenceText(traceId: string): Promise<string | undefined> {
    const traces = await locate(this.#store.api, [traceId]);
    if (traces.length === 0) return undefined;
    return this.#workers.run('evidenceTask', { targets: new Map(), traces }, this.#moment(), {});
  }

  /** Grades traces with `draft` in place of the rules in force, as many as fit in one job. It writes nothing. */
  backtest(traceIds: string[], draft: RuleSource[], { hash, sources }: RuleText): Promise<DraftResult> {
    const run = async (): Promise<DraftResult> => {
      const reviews = await reviewsOf(this.#store, traceIds);
      const labels = new Map([...reviews].map(([id, { decision }]) => [id, LABELS[decision]]));
      const job = await this.#oneJob(traceIds, BACKTEST_BYTES);
      return this.#workers.run('backtestTask', job, this.#moment(), { draft, labels, rules: { hash, sources } });
    };
    // With no traces the draft is only checked, which an editor asks for as one types.
    return traceIds.length > 0 ? this.#backtests(run) : run();
  }

  /** The trace as a de-identified case. Nothing when it has no verdict. */
  async caseOf(traceId: string): Promise<CaseFile | undefined> {
    const store = this.#store;
    const ids = [traceId];
    const [verdicts, reviews, [summary]] = await Promise.all([
      verdictsOf(store, ids),
      reviewsOf(store, ids),
      summariesOf(store, ids),
    ]);
    const verdict = verdicts.get(traceId)?.verdict;
    if (!verdict) return undefined;
    const neighbours = await listPositions(store, { agent: summary?.agent }, CASE_NEIGHBOURS);
    const job = await this.#oneJob([traceId, ...neighbours.map((position) => position[2])], CASE_BYTES);
    return this.#workers.run('caseTask', job, this.#moment(), {
      verdict,
      review: reviews.get(traceId),
      rules: this.#rules.text,
    });
  }

  close(): Promise<void> {
    return this.#workers.close();
  }

  #moment(): Moment {
    return { now: this.#store.clock.now(), idle: this.#idleSeconds * 1e6 };
  }

  /** The first of these traces, up to and including the one that reaches `mostBytes`, with their earlier turns. */
  async #oneJob(traceIds: string[], mostBytes: number): Promise<Job> {
    const { api } = this.#store;
    const located = new Map((await locate(api, traceIds)).map((location) => [location.traceId, location]));
    let bytes = 0;
    const chosen = [...new Set(traceIds)].flatMap((id) => {
      const location = located.get(id);
      if (!location || bytes >= mostBytes) return [];
      bytes += location.bytes;
      return location;
    });
    const jobs = await planJobs(api, chosen, 'these');
    const traces = new Map(jobs.flatMap((job) => job.traces).map((location) => [location.traceId, location]));
    return { targets: new Map(jobs.flatMap((job) => [...job.targets])), traces: [...traces.values()] };
  }
}
