/** Work is counted, not timed, so that a busy machine gives the same verdicts as an idle one. */
const BASE_UNITS = 10_000_000;
const UNITS_PER_STEP = 5_000;
/** The clock only stops what the count cannot see, such as one comparison of two huge values in a loop. */
export const LAST_RESORT_MS = 10_000;
const UNITS_BETWEEN_CLOCK_READS = 8192;

/** One unit is about one test of one step on the compiled path. */
export const COST = { libraryNode: 25, error: 2000 } as const;

export class OutOfTime extends Error {}

/** What one rule may spend on one trace. */
export class Budget {
  #slice = UNITS_BETWEEN_CLOCK_READS;
  #left: number;
  #deadline = 0;

  constructor(steps: number) {
    this.#left = BASE_UNITS + UNITS_PER_STEP * steps;
  }

  spend(units: number): void {
    this.#slice -= units;
    if (this.#slice < 0) this.#renew();
  }

  /** Charges for a value that was read, or, at a higher rate, built: that bounds memory too. */
  spendOn(value: unknown, isBuilt: boolean): void {
    if (typeof value === 'string') this.spend(value.length >> (isBuilt ? 3 : 7));
    else if (Array.isArray(value)) this.spend(value.length);
  }

  #renew(): void {
    this.#left -= UNITS_BETWEEN_CLOCK_READS - this.#slice;
    if (this.#left < 0) throw new OutOfTime('it did more work than a trace of this length allows');
    const now = performance.now();
    this.#deadline ||= now + LAST_RESORT_MS;
    if (now > this.#deadline) throw new OutOfTime(`it ran for more than ${LAST_RESORT_MS / 1000} s`);
    this.#slice = UNITS_BETWEEN_CLOCK_READS;
  }
}
