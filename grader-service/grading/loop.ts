import { setTimeout as sleep } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import type { Logger } from 'pino';
import {
  awaitedRechecks,
  type Location,
  locateIndexed,
  readCheckpoint,
  type Shard,
  type Store,
  tracesIn,
} from '../../store/index.js';
import { Frontier } from './frontier.js';
import type { Grader } from './grader.js';
import { NOTHING_UNREAD, WaitingRoom } from './waiting-room.js';

export interface LoopOptions {
  store: Store;
  grader: Grader;
  shard: Shard;
  log: Logger;
}

// A round costs several queries whatever its size, so traffic is gathered between rounds: the longer, the more there is.
const gatheringMs = (rows: number): number => Math.min(100 + rows / 10, 400);
// Embedded, every arrival wakes the loop. On a server, other collectors' arrivals are found only by looking.
const POLL_MS = { embedded: 10_000, server: 200 };
const RETRY_MS = 1000;
const DUE_A_ROUND = 1000;

/** Finds the traces that have evidence which no verdict has read, and has them graded. */
export class GradingLoop {
  readonly #options: LoopOptions;
  readonly #frontier: Frontier;
  readonly #waiting = new WaitingRoom();
  /** Each grading under way, with the stamp of its oldest unread arrival. */
  readonly #running = new Map<Promise<void>, number>();
  readonly #startedAt: number;
  #alarm = new AbortController();
  #stopAt = Number.POSITIVE_INFINITY;
  #stopped?: Promise<void>;

  static async start(options: LoopOptions): Promise<GradingLoop> {
    const { store, shard } = options;
    const loop = new GradingLoop(options, new Frontier(store, shard, await readCheckpoint(store)));
    for (const { traceId, at } of await awaitedRechecks(store)) loop.#waiting.add(traceId, at, NOTHING_UNREAD);
    loop.#stopped = loop.#run();
    return loop;
  }

  private constructor(options: LoopOptions, frontier: Frontier) {
    this.#options = options;
    this.#frontier = frontier;
    this.#startedAt = options.store.clock.now();
  }

  get backlogRows(): number {
    return this.#frontier.backlogRows;
  }

  get backlogSeconds(): number {
    return Math.max(0, this.#options.store.clock.now() - this.#oldestUnfinished()) / 1e6;
  }

  /** Something has arrived. */
  wake(): void {
    this.#alarm.abort();
  }

  /** Grades what has arrived, for at most `withinMs`. The next start finds whatever is left. */
  async stop(withinMs: number): Promise<void> {
    this.#stopAt = Date.now() + withinMs;
    this.wake();
    await this.#stopped;
  }

  async #run(): Promise<void> {
    const { store, grader, log } = this.#options;
    while (Date.now() < this.#stopAt) {
      const stopping = Number.isFinite(this.#stopAt);
      const began = performance.now();
      let taken = 0;
      this.#alarm = new AbortController();
      try {
        taken = await this.#round();
        await this.#frontier.advance(this.#oldestUnfinished());
        while (this.#running.size >= grader.threads) await Promise.race(this.#running.keys());
        if (stopping && taken === 0) break;
      } catch (error) {
        log.error(`Looking for work failed, and will be tried again: ${(error as Error).message}`);
        if (stopping) break;
        await sleep(RETRY_MS);
        continue;
      }
      if (stopping || this.#frontier.hasBacklog) continue;
      const untilDue = (this.#waiting.earliest().at - store.clock.now()) / 1000;
      const nap = Math.max(0, Math.min(POLL_MS[store.driver.kind], untilDue));
      await sleep(nap, undefined, { signal: this.#alarm.signal }).catch(() => {});
      const left = began + gatheringMs(taken) - performance.now();
      if (left > 0) await sleep(left);
    }
    await Promise.all(this.#running.keys());
  }

  /** Takes the next arrivals, and starts grading the traces that are ready. Gives the number of rows taken. */
  async #round(): Promise<number> {
    const { store } = this.#options;
    const arrivals = await this.#frontier.peek();
    const stamps = arrivals.map((arrival) => arrival.received);
    const oldest = stamps[0] ?? NOTHING_UNREAD;
    // What came before this start may have been graded already, and under other rules.
    const recovering = oldest < this.#startedAt;
    const arrived = new Set(await tracesIn(store, stamps, recovering ? 'unread' : 'all'));
    const now = store.clock.now();
    const due = new Set(this.#waiting.due(now, DUE_A_ROUND));
    const ids = [...new Set([...arrived, ...due])];
    const located = new Map((await locateIndexed(store.grading, ids)).map((trace) => [trace.traceId, trace]));

    // Nothing below can fail, so an arrival that is taken is never dropped.
    this.#frontier.take(arrivals);
    const ready: Location[] = [];
    let unreadSince = NOTHING_UNREAD;
    for (const id of ids) {
      const trace = arrived.has(id) ? including(located.get(id), id, stamps) : located.get(id);
      const since = Math.min(this.#waiting.unreadSince(id), arrived.has(id) ? oldest : NOTHING_UNREAD);
      const comesAgain = !recovering && trace?.stamps.some((stamp) => this.#frontier.inBacklog(stamp));
      if (!trace || comesAgain || !this.#owns(trace)) this.#waiting.release(id);
      else if (!trace.hasRoot && !due.has(id)) this.#waiting.add(id, now + patience(trace, now), since);
      else {
        this.#waiting.release(id);
        ready.push(trace);
        unreadSince = Math.min(unreadSince, since);
      }
    }
    if (ready.length > 0) {
      const grading = this.#grade(ready, now, unreadSince).then(() => void this.#running.delete(grading));
      this.#running.set(grading, unreadSince);
    }
    return arrivals.reduce((sum, { rows }) => sum + rows, 0);
  }

  async #grade(traces: Location[], now: number, unreadSince: number): Promise<void> {
    const { store, grader, log } = this.#options;
    try {
      for (const { traceId, recheckAt, fault } of await grader.grade(traces, now, 'live')) {
        if (fault) log.warn({ traceId }, `A trace is inconclusive: ${fault}.`);
        if (recheckAt === 0) continue;
        this.#waiting.add(traceId, recheckAt, NOTHING_UNREAD);
        this.wake();
      }
    } catch (error) {
      log.error(`Grading failed, and will be tried again: ${(error as Error).message}`);
      for (const { traceId } of traces) this.#waiting.add(traceId, store.clock.now() + RETRY_MS * 1000, unreadSince);
      this.wake();
    }
  }

  #oldestUnfinished(): number {
    return Math.min(this.#frontier.oldestInBacklog, this.#waiting.earliest().unreadSince, ...this.#running.values());
  }

  #owns({ conversation, traceId }: Location): boolean {
    const { index, count } = this.#options.shard;
    return crc32(conversation || traceId) % count === index;
  }
}

/** How long a trace with no root waits for one: 1 s while it is young, up to 10 s in a long run. */
function patience(trace: Location, now: number): number {
  const age = now - trace.stamps.reduce((first, stamp) => Math.min(first, stamp));
  return Math.min(Math.max(age / 2, 1e6), 1e7);
}

// A replica may not show the index rows yet. The trace is then looked for in all of `stamps`.
function including(located: Location | undefined, traceId: string, stamps: number[]): Location {
  const trace = located ?? { traceId, stamps: [], hasRoot: false, bytes: 0, conversation: '' };
  return trace.stamps.some((stamp) => stamps.includes(stamp))
    ? trace
    : { ...trace, stamps: [...trace.stamps, ...stamps] };
}
