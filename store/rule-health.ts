import type { Store } from './open.js';

export interface RuleCounts {
  applied: number;
  fired: number;
  skipped: number;
  threw: number;
  ms: number;
}

/** Adds to the current minute's figures. They count gradings, so a trace that is graded again counts again. */
export function addRuleHealth(store: Store, health: ReadonlyMap<string, RuleCounts>): Promise<void> {
  const minute = Math.floor(store.clock.now() / 60_000_000);
  const rows = [...health].map(([rule, { applied, fired, skipped, threw, ms }]) => ({
    minute,
    rule,
    applied,
    fired,
    skipped,
    threw,
    ms,
  }));
  return store.grading.insertRows('rule_health', rows);
}
