import { CHECKPOINT } from '../checkpoint.js';
import { sharesOf } from '../locate.js';
import type { Store } from '../open.js';
import { allOf, sql } from '../sql.js';
import { mutate } from './mutate.js';

/** The traces of the conversations with one of these ids: in one service, or in any. */
export async function tracesOfConversation(store: Store, ids: string[], service?: string): Promise<string[]> {
  const where = allOf([
    sql`startsWith(key, 'c')`,
    sql`JSONExtractString(substring(key, 2), 2) IN ${ids}`,
    service !== undefined && sql`JSONExtractString(substring(key, 2), 1) = ${service}`,
  ]);
  const rows = await store.upkeep.rows<{ trace_id: string }>(
    sql`SELECT DISTINCT trace_id FROM (
 SELECT key, trace_id FROM arrivals
 UNION ALL SELECT conversation, trace_id FROM (${sharesOf(sql`received > (${CHECKPOINT})`)}))
 WHERE ${where}`,
  );
  return rows.map((row) => row.trace_id);
}

/** Once this is done, no new grading can read the traces. */
export function eraseEvidence(store: Store, traceIds: string[]): Promise<void> {
  return mutate(store, 'evidence', sql`DELETE WHERE trace_id IN ${traceIds}`);
}

/** Everything else that is known of the traces. The index goes last, so that a run that is cut short can be repeated. */
export async function eraseDerived(store: Store, traceIds: string[]): Promise<void> {
  for (const table of ['verdicts', 'decisions', 'alerts', 'arrivals']) {
    await mutate(store, table, sql`DELETE WHERE trace_id IN ${traceIds}`);
  }
}
