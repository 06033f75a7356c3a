import type { RuleHealth } from '../rules/index.js';
import { addRuleHealth, type RuleCounts, type Store } from '../store/index.js';

const FLUSH_MS = 3000;

/** Gathers the rules' health from each batch, and stores it every few seconds. */
export class HealthRecorder {
  readonly #store: Store;
  #unsaved = new Map<string, RuleCounts>();
  #timer?: NodeJS.Timeout;

  constructor(store: Store) {
    this.#store = store;
  }

  add(health: RuleHealth): void {
    for (const [rule, counts] of health) {
      const sum = this.#unsaved.get(rule);
      if (sum) for (const key of Object.keys(sum) as (keyof RuleCounts)[]) sum[key] += counts[key];
      else this.#unsaved.set(rule, { ...counts });
    }
    this.#timer ??= setTimeout(() => void this.flush(), FLUSH_MS).unref();
  }

  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const health = this.#unsaved;
    this.#unsaved = new Map();
    await addRuleHealth(this.#store, health).catch(() => this.add(health));
  }
}
