import { setTimeout as sleep } from 'node:timers/promises';
import type { AlertLedger, ChannelState, Timing } from '../../store/index.js';
import { type Alert, findingsAlert, rateAlert } from './alert.js';
import { finalRules } from './final-rules.js';
import type { AlertContext } from './options.js';
import type { Webhook } from './webhook.js';

const SECOND = 1e6;
// A message waits for a lull in which no more findings fall due, but not for ever.
const LULL = 2 * SECOND;
const LONGEST_HOLD = 10 * SECOND;
const RATE_EVERY = 5 * SECOND;
const SWEEP_EVERY = 60 * SECOND;
// A verdict's stamp is taken before its grading, and so before it can be read.
const SWEEP_OVERLAP = 600 * SECOND;
const BUSY_MS = 1000;
// Other graders' findings are found only by looking.
const POLL_MS = 3000;
const LONGEST_RETRY_MS = 300_000;
const FINISH_MS = 2000;

type Attempts = (result: 'delivered' | 'failed') => void;

/** Tells one receiver what is due, one message at a time. It has no timer while there is nothing to wait for. */
export class Sender {
  /** Findings that wait for a quiet trace, or for the next message. */
  waiting = 0;
  /** Attempts in a row that the receiver has not taken. */
  failures = 0;
  readonly #context: AlertContext;
  readonly #ledger: AlertLedger;
  readonly #webhook: Webhook;
  readonly #count: Attempts;
  readonly #closing = new AbortController();
  readonly #giveUp = new AbortController();
  readonly #running: Promise<void>;
  #state: ChannelState & { since: number };
  #wake = (): void => {};
  #hasNews = true;
  #mayHaveMessage = true;
  #trafficAt: number;
  #sweptAt = 0;
  #rateReadAt = 0;

  static async start(context: AlertContext, ledger: AlertLedger, webhook: Webhook, count: Attempts): Promise<Sender> {
    const { since, ...rest } = await ledger.readState();
    const { startedAt } = context;
    const state = since === undefined ? { ...rest, since: startedAt, swept: startedAt } : { ...rest, since };
    if (since === undefined) {
      await ledger.closeHistory(startedAt);
      await ledger.writeState(state);
    }
    return new Sender(context, ledger, webhook, count, state);
  }

  private constructor(
    context: AlertContext,
    ledger: AlertLedger,
    webhook: Webhook,
    count: Attempts,
    state: ChannelState & { since: number },
  ) {
    this.#context = context;
    this.#ledger = ledger;
    this.#webhook = webhook;
    this.#count = count;
    this.#state = state;
    this.#trafficAt = context.startedAt;
    this.#running = this.#run();
  }

  /** Findings were recorded. */
  noteFindings(): void {
    this.#hasNews = true;
    this.#wake();
  }

  /** Live traces were graded. */
  noteTraffic(): void {
    this.#trafficAt = this.#context.store.clock.now();
    if (this.#context.options.rate) this.#wake();
  }

  /** A request under way gets a moment to end, since one that is cut off is sent again. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#wake();
    const timer = setTimeout(() => this.#giveUp.abort(), FINISH_MS);
    await this.#running;
    clearTimeout(timer);
  }

  async #run(): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      const woken = new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      const pauseMs = await this.#round().catch((error: Error) => {
        this.#context.log.error(`Checking for alerts failed, and will be tried again: ${error.message}`);
        this.#hasNews = true;
        return POLL_MS;
      });
      await (pauseMs === undefined ? woken : sleep(pauseMs, undefined, { signal }).catch(() => {}));
    }
  }

  /** Gives the time until the next round; nothing when only news can call for one. */
  async #round(): Promise<number | undefined> {
    const { store, shard, options, idleSeconds } = this.#context;
    const now = store.clock.now();
    const isAlone = shard.count === 1;
    // Traffic changes the rate once it is quiet.
    const rateMayChange = !isAlone || this.#rateReadAt <= this.#trafficAt + idleSeconds * SECOND;
    if (now >= this.#sweptAt + SWEEP_EVERY) await this.#sweep(now);
    if (this.#hasNews || !isAlone) {
      this.#hasNews = false;
      this.waiting = await this.#ledger.countWaiting();
    }
    if (rateMayChange && now >= this.#rateReadAt + RATE_EVERY) await this.#checkRate(now);
    // While a message is not taken, new findings gather for a single next one.
    if (this.waiting > 0 && !this.#mayHaveMessage) await this.#gather(now);
    const retryMs = await this.#deliver();
    if (retryMs !== undefined) return retryMs;
    if (this.waiting > 0) return BUSY_MS;
    if (!isAlone) return POLL_MS;
    return options.rate && rateMayChange ? BUSY_MS : undefined;
  }

  // Finds what a crash, here or in another grader, left between a verdict and the ledger.
  async #sweep(now: number): Promise<void> {
    await this.#ledger.record(this.#state.since, { gradedAfter: this.#state.swept - SWEEP_OVERLAP });
    await this.#remember({ swept: now });
    this.#sweptAt = now;
    this.#hasNews = true;
  }

  async #gather(now: number): Promise<void> {
    const { options, rules, idleSeconds, startedAt } = this.#context;
    if (now < this.#state.delivered + options.intervalMs * 1000) return;
    const timing: Timing = {
      now,
      idle: idleSeconds * SECOND,
      listeningSince: startedAt,
      finalRules: finalRules(rules.current.set.rules),
    };
    const { cleared, standing, first, last } = await this.#ledger.readDue(timing);
    const isReady = standing > 0 ? now >= last + LULL || now >= first + LONGEST_HOLD : cleared > 0;
    if (!isReady) return;
    this.#mayHaveMessage = true;
    this.#hasNews = true;
    await this.#ledger.settle(timing, options.findings ? now : 0);
  }

  // An episode lasts until a whole window has passed below the threshold, so a rate that hovers there alerts once.
  async #checkRate(now: number): Promise<void> {
    const { options, idleSeconds } = this.#context;
    if (!options.rate) return;
    const { threshold, windowMs, minTraces } = options.rate;
    const quiet = now - idleSeconds * SECOND;
    const rate = await this.#ledger.readRate(this.#state.since, quiet - windowMs * 1000, quiet);
    if (rate.total >= minTraces && rate.failed / rate.total >= threshold) {
      const isNew = now > this.#state.rateHighAt + Math.max(windowMs * 1000, 2 * RATE_EVERY);
      const alert = isNew ? { ...rate, threshold, windowSeconds: windowMs / 1000, message: now } : undefined;
      await this.#remember({ rateHighAt: now, unsentRate: this.#state.unsentRate ?? alert });
    }
    this.#rateReadAt = now;
  }

  /** Gives the time until a retry, when the receiver did not take everything. */
  async #deliver(): Promise<number | undefined> {
    const { unsentRate } = this.#state;
    if (unsentRate) {
      const retryMs = await this.#post(`rate_${unsentRate.message}`, await rateAlert(this.#context, unsentRate));
      if (retryMs !== undefined) return retryMs;
      await this.#remember({ unsentRate: undefined });
    }
    while (this.#mayHaveMessage) {
      const group = await this.#ledger.messageAfter(this.#state.delivered);
      if (!group) break;
      const retryMs = await this.#post(`findings_${group.message}`, await findingsAlert(this.#context, group));
      if (retryMs !== undefined) return retryMs;
      await this.#remember({ delivered: group.message });
    }
    this.#mayHaveMessage = false;
    return undefined;
  }

  async #post(name: string, alert: Alert): Promise<number | undefined> {
    if (this.#closing.signal.aborted) return 0;
    const { channel } = this.#ledger;
    const refusal = await this.#webhook.post(`msg_${channel}_${name}`, alert, this.#giveUp.signal);
    this.#count(refusal ? 'failed' : 'delivered');
    this.failures = refusal ? this.failures + 1 : 0;
    if (!refusal) return undefined;
    const retryMs = Math.min(Math.max(500 * 2 ** this.failures, refusal.retryAfterMs), LONGEST_RETRY_MS);
    this.#context.log.warn(
      `Alert URL ${channel + 1} did not take a message: ${refusal.reason}. The next try is in ${retryMs / 1000} s.`,
    );
    return retryMs;
  }

  // Memory first: should the write fail, a message that was taken is still not sent again.
  async #remember(change: Partial<ChannelState>): Promise<void> {
    this.#state = { ...this.#state, ...change };
    await this.#ledger.writeState(this.#state);
  }
}
