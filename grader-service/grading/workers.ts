import { createRequire } from 'node:module';
import { Piscina } from 'piscina';
import { LIMITS } from '../../formats/index.js';
import { type Connection, readEvidenceRows } from '../../store/index.js';
import type { LoadedJob } from './assemble-job.js';
import type { Moment } from './phase.js';
import type { Job } from './plan.js';
import { createProgress, readProgress } from './progress.js';
import type * as tasks from './worker.js';

type Tasks = typeof tasks;
type Extra<Name extends keyof Tasks> = Omit<Parameters<Tasks[Name]>[0], keyof LoadedJob>;

const STALL_SECONDS = 10;
const WORKER_HEAP_MB = 1024;

export interface WorkerOptions {
  connection: Connection;
  /** Started at once and kept. Others start when needed, and end when idle. */
  minThreads: number;
  maxThreads: number;
  maskKey?: string;
}

/** Worker threads that survive their work: a trace that hangs or kills one is set aside, and the job runs again. */
export class Workers {
  readonly #maskKey: string | undefined;
  readonly #pool: Piscina;
  readonly #connection: Connection;

  constructor({ connection, minThreads, maxThreads, maskKey }: WorkerOptions) {
    this.#maskKey = maskKey;
    this.#connection = connection;
    this.#pool = new Piscina({
      filename: createRequire(import.meta.url).resolve('#package/dist/grader-service/grading/worker.js'),
      minThreads,
      maxThreads,
      idleTimeout: 120_000,
      recordTiming: false,
      resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB },
    });
    // A worker that dies between tasks is replaced, and nothing is lost.
    this.#pool.on('error', () => {});
  }

  async run<Name extends keyof Tasks>(
    name: Name,
    job: Job,
    moment: Moment,
    extra: Extra<Name>,
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const tooLarge = job.traces.filter((trace) => trace.bytes > LIMITS.traceBytes).map((trace) => trace.traceId);
    const unreadable = new Map(tooLarge.map((id) => [id, `it is larger than ${LIMITS.traceBytes / 2 ** 20} MiB`]));
    const rows = await readEvidenceRows(this.#connection, job.traces, tooLarge);
    const traces = job.traces.map(({ traceId, conversation }) => ({ traceId, conversation }));
    const diedOn = new Set<string | undefined>();

    for (;;) {
      const progress = createProgress();
      const watchdog = this.#watch(() => readProgress(progress).beats);
      const task: LoadedJob = {
        targets: job.targets,
        traces,
        rows,
        unreadable,
        moment,
        progress,
        maskKey: this.#maskKey,
      };
      try {
        return await this.#pool.run({ ...task, ...extra }, { name, signal: watchdog.signal });
      } catch (error) {
        const suspect = traces[readProgress(progress).index]?.traceId;
        const stalled = watchdog.signal.aborted;
        // One death may be chance. A second on the same trace is that trace's doing.
        if (!stalled && !diedOn.has(suspect)) diedOn.add(suspect);
        else if (suspect === undefined || unreadable.has(suspect)) throw error;
        else unreadable.set(suspect, stalled ? `it took over ${STALL_SECONDS} s` : 'it crashed its worker twice');
      } finally {
        watchdog.stop();
      }
    }
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  // It counts ticks and not time, so that a suspended process does not look like a hang. A queued task has no beats.
  #watch(beats: () => number): { signal: AbortSignal; stop(): void } {
    const controller = new AbortController();
    let last = 0;
    let still = 0;
    const timer = setInterval(() => {
      const now = beats();
      still = now === last && now > 0 ? still + 1 : 0;
      last = now;
      if (still >= STALL_SECONDS) controller.abort();
    }, 1000);
    return { signal: controller.signal, stop: () => clearInterval(timer) };
  }
}
