import type { Store } from './open.js';
import { sql } from './sql.js';

/** Who was wrong: the agent, the rule or the product's contract. `fine` confirms a sampled pass. */
export type Decision = 'agent' | 'rule' | 'contract' | 'fine';

export interface Review {
  decision: Decision;
  category: string;
  note: string;
  /** Epoch milliseconds. */
  decidedAt: number;
}

export async function reviewsOf(store: Store, traceIds: readonly string[]): Promise<Map<string, Review>> {
  const rows = await store.api.rows<Review & { traceId: string }>(sql`
    SELECT trace_id AS traceId, decision, category, note, intDiv(decided_at, 1000) AS decidedAt
    FROM decisions FINAL WHERE trace_id IN ${traceIds}`);
  return new Map(rows.map(({ traceId, ...review }) => [traceId, review]));
}
