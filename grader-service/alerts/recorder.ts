import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { AlertLedger } from '../../store/index.js';

const PAUSE_MS = 500;
const TRACES_AT_ONCE = 20_000;

/** Notes failed traces in the ledger at once, whatever a slow receiver is doing, before a regrade can replace them. */
export class Recorder {
  readonly #ledger: AlertLedger;
  readonly #log: Logger;
  readonly #onRecorded: () => void;
  readonly #traceIds: string[] = [];
  #working?: Promise<void>;
  #closed = false;

  constructor(ledger: AlertLedger, log: Logger, onRecorded: () => void) {
    this.#ledger = ledger;
    this.#log = log;
    this.#onRecorded = onRecorded;
  }

  add(traceIds: string[]): void {
    if (this.#closed || traceIds.length === 0) return;
    for (const id of traceIds) this.#traceIds.push(id);
    this.#working ??= this.#work();
  }

  /** What is left unrecorded, a sweep finds. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#working;
  }

  async #work(): Promise<void> {
    while (this.#traceIds.length > 0 && !this.#closed) {
      const traceIds = this.#traceIds.slice(0, TRACES_AT_ONCE);
      try {
        // Another grader decides when alerts are on.
        const { since } = await this.#ledger.readState();
        if (since !== undefined) await this.#ledger.record(since, { traceIds });
        this.#traceIds.splice(0, traceIds.length);
        this.#onRecorded();
      } catch (error) {
        this.#log.error(`Noting findings for alerts failed, and will be tried again: ${(error as Error).message}`);
      }
      await sleep(PAUSE_MS);
    }
    this.#working = undefined;
  }
}
