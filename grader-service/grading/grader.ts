import { EventEmitter } from 'node:events';
import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { RuleHealth } from '../../rules/index.js';
import { type Cause, type Location, type Store, writeVerdicts } from '../../store/index.js';
import type { LiveRules } from '../live-rules.js';
import type { Graded } from './grade-job.js';
import { planJobs } from './plan.js';
import { Workers } from './workers.js';

export interface GraderOptions {
  store: Store;
  rules: Pick<LiveRules, 'text'>;
  idleSeconds: number;
  maskKey?: string;
}

/** Grades stored traces on worker threads, and stores the verdicts. */
export class Grader extends EventEmitter<{ graded: [graded: Graded[], health: RuleHealth] }> {
  /** Two at least, so that one slow trace leaves a thread for the rest. */
  readonly threads = Math.min(Math.max(2, availableParallelism() - 1), 8);
  readonly #options: GraderOptions;
  readonly #workers: Workers;
  readonly #current = new Set<Promise<Graded[]>>();
  readonly #limit = pLimit(this.threads);

  constructor(options: GraderOptions) {
    super();
    this.#options = options;
    this.#workers = new Workers({
      connection: options.store.grading,
      minThreads: 1,
      maxThreads: this.threads,
      maskKey: options.maskKey,
    });
  }

  /** `now` must have been read before the traces were located: it decides which of two verdicts is the newer. */
  grade(traces: Location[], now: number, cause: Cause): Promise<Graded[]> {
    const grading = this.#grade(traces, now, cause).finally(() => this.#current.delete(grading));
    this.#current.add(grading);
    return grading;
  }

  /** Waits for the gradings that are under way now. */
  async finishCurrent(): Promise<void> {
    await Promise.allSettled(this.#current);
  }

  async #grade(traces: Location[], now: number, cause: Cause): Promise<Graded[]> {
    const { store, rules, idleSeconds } = this.#options;
    const moment = { now, idle: idleSeconds * 1e6 };
    const task = { rules: rules.text, cause };
    const rooted = new Set(traces.filter((trace) => trace.hasRoot).map((trace) => trace.traceId));
    const results: Graded[][] = [];
    for (const job of await planJobs(store.grading, traces, cause === 'regrade' ? 'these' : 'later-turns')) {
      const { lines, graded, health } = await this.#limit(() => this.#workers.run('gradeTask', job, moment, task));
      await writeVerdicts(store, lines);
      for (const trace of graded) trace.prompt = rooted.has(trace.traceId);
      this.emit('graded', graded, health);
      results.push(graded);
    }
    return results.flat();
  }

  close(): Promise<void> {
    return this.#workers.close();
  }
}
