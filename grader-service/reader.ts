import { locate, type Review, reviewsOf, type Store, verdictsOf } from '../store/index.js';
import type { TraceEntry, Verdict } from '../trace/index.js';
import { planJobs } from './grading/plan.js';
import { Workers } from './grading/workers.js';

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

/** Rebuilds stored traces for the API, on a thread of its own so that neither ingest nor grading waits. */
export class Reader {
  readonly #store: Store;
  readonly #idleSeconds: number;
  readonly #workers: Workers;

  constructor(store: Store, idleSeconds: number) {
    this.#store = store;
    this.#idleSeconds = idleSeconds;
    this.#workers = new Workers({ connection: store.api, minThreads: 0, maxThreads: 2 });
  }

  /** Each `StoredEntry` as JSON text, in the order asked for. Ids that are not stored are left out. */
  async entryTexts(traceIds: string[]): Promise<string[]> {
    const store = this.#store;
    // Verdicts first: evidence only grows, so the trace then holds every step that a finding can point at.
    const [verdicts, reviews] = await Promise.all([verdictsOf(store, traceIds), reviewsOf(store, traceIds)]);
    const moment = { now: store.clock.now(), idle: this.#idleSeconds * 1e6 };
    const texts = new Map<string, string>();
    for (const job of await planJobs(store.api, await locate(store.api, traceIds), 'these')) {
      for (const [id, text] of await this.#workers.run('entriesTask', job, moment, {})) texts.set(id, text);
    }
    return traceIds.flatMap((id) => {
      const review = reviews.get(id);
      const rest = JSON.stringify({
        verdict: verdicts.get(id) ?? null,
        review,
        label: review && LABELS[review.decision],
      });
      // Of two equal keys the later counts, so a decision's label replaces a file's.
      return texts.has(id) ? `${texts.get(id)?.slice(0, -1)},${rest.slice(1)}` : [];
    });
  }

  async entries(traceIds: string[]): Promise<StoredEntry[]> {
    return (await this.entryTexts(traceIds)).map(parseEntry);
  }

  close(): Promise<void> {
    return this.#workers.close();
  }
}

function parseEntry(text: string): StoredEntry {
  const entry: StoredEntry = JSON.parse(text);
  entry.trace.tools = entry.trace.steps.filter((step) => step.kind === 'tool');
  return entry;
}
