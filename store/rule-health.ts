import type { Store } from './open.js';
import { sql } from './sql.js';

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

/** Each rule's figures between two times, in epoch milliseconds, widened to whole minutes. */
export async function readRuleHealth(store: Store, since: number, until: number): Promise<Map<string, RuleCounts>> {
  const rows = await store.api.rows<RuleCounts & { rule: string }>(sql`
    SELECT rule, sum(h.applied) AS applied, sum(h.fired) AS fired, sum(h.skipped) AS skipped, sum(h.threw) AS threw,
      sum(h.ms) AS ms
    FROM rule_health AS h WHERE minute BETWEEN ${Math.floor(since / 60_000)} AND ${Math.floor(until / 60_000)}
    GROUP BY rule`);
  return new Map(rows.map(({ rule, ...counts }) => [rule, counts]));
}
