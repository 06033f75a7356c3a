import {
  type Arrival,
  arrivalsAfter,
  indexArrivals,
  type Shard,
  type Store,
  VISIBLE_WITHIN_US,
  writeCheckpoint,
} from '../../store/index.js';

const ROWS_A_ROUND = 9000;
// Indexing runs ahead of grading, so that a trace which is spread over a backlog is known to be, and graded once.
const ROWS_TO_INDEX = 100_000;
const SAVE_EVERY_US = 2_000_000;

/**
 * Which arrivals are new. Concurrent inserts become visible out of order, so this is no cursor: it lists everything
 * after the checkpoint, each time, and remembers what it has handed out.
 */
export class Frontier {
  readonly #store: Store;
  readonly #shard: Shard;
  readonly #seen = new Map<number, number>();
  /** Listed and not yet handed out, oldest first. */
  #backlog = new Map<number, Arrival>();
  #indexed = new Set<Arrival>();
  #checkpoint: number;
  #listedAt = 0;
  #savedAt = 0;
  #unsaved = false;

  constructor(store: Store, shard: Shard, checkpoint: number) {
    this.#store = store;
    this.#shard = shard;
    this.#checkpoint = checkpoint;
  }

  get hasBacklog(): boolean {
    return this.#backlog.size > 0;
  }

  /** Spans and other records that wait for their turn. */
  get backlogRows(): number {
    return [...this.#backlog.values()].reduce((sum, { rows }) => sum + rows, 0);
  }

  get oldestInBacklog(): number {
    const [oldest = Number.POSITIVE_INFINITY] = this.#backlog.keys();
    return oldest;
  }

  inBacklog(stamp: number): boolean {
    return this.#backlog.has(stamp);
  }

  /** The next arrivals to work on, indexed. They are offered again until `take` is called. */
  async peek(): Promise<Arrival[]> {
    if (!this.hasBacklog) {
      const listedAt = this.#store.clock.now();
      const listed = await arrivalsAfter(this.#store, this.#checkpoint);
      // An insert into several shards can show in parts, so an arrival that has grown is new again.
      const fresh = listed.filter(({ received, rows }) => rows > (this.#seen.get(received) ?? 0));
      this.#backlog = new Map(fresh.map((arrival) => [arrival.received, arrival]));
      this.#listedAt = listedAt;
    }
    const next = this.#oldest(ROWS_A_ROUND);
    if (next.some((arrival) => !this.#indexed.has(arrival))) {
      const ahead = this.#oldest(ROWS_TO_INDEX);
      await indexArrivals(
        this.#store,
        ahead.map((arrival) => arrival.received),
      );
      this.#indexed = new Set(ahead);
    }
    return next;
  }

  #oldest(most: number): Arrival[] {
    const arrivals: Arrival[] = [];
    let rows = 0;
    for (const arrival of this.#backlog.values()) {
      if (rows >= most) break;
      arrivals.push(arrival);
      rows += arrival.rows;
    }
    return arrivals;
  }

  take(arrivals: Arrival[]): void {
    for (const { received, rows } of arrivals) {
      this.#seen.set(received, rows);
      this.#backlog.delete(received);
    }
  }

  /** Moves the checkpoint up to just before `unfinished`, the oldest arrival whose verdicts are not all stored. */
  async advance(unfinished: number): Promise<void> {
    const safe = Math.min(this.#listedAt - VISIBLE_WITHIN_US, unfinished - 1);
    this.#checkpoint = Math.max(this.#checkpoint, safe);
    for (const stamp of this.#seen.keys()) {
      if (stamp > this.#checkpoint) continue;
      this.#seen.delete(stamp);
      this.#unsaved = true;
    }
    const now = this.#store.clock.now();
    if (!this.#unsaved || now - this.#savedAt < SAVE_EVERY_US) return;
    this.#savedAt = now;
    await writeCheckpoint(this.#store, this.#shard, this.#checkpoint);
    this.#unsaved = false;
  }
}
