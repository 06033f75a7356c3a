import type { Store } from './open.js';
import { type Sql, sql } from './sql.js';

/** An acknowledged arrival is readable within this long of its stamp. Checkpoints stay that far behind the clock. */
export const VISIBLE_WITHIN_US = 20_000_000;

/** One insert into `evidence`. */
export interface Arrival {
  received: number;
  rows: number;
}

/** Oldest first. */
export function arrivalsAfter(store: Store, checkpoint: number): Promise<Arrival[]> {
  return store.grading.rows(sql`
    SELECT received, count() AS rows FROM evidence WHERE received > ${checkpoint} GROUP BY received ORDER BY received`);
}

/** Holds of the rows of `evidence`, received after `since`, that no verdict has read. */
export function isUnread(since: number): Sql {
  return sql`received > ${since} AND (trace_id, received) NOT IN (
    SELECT trace_id, arrayJoin(arrivals) FROM verdicts WHERE last_received > ${since})`;
}

/** The traces in these arrivals: all, or only those of which a verdict has not read them. */
export async function tracesIn(store: Store, stamps: number[], which: 'all' | 'unread'): Promise<string[]> {
  if (stamps.length === 0) return [];
  const unread = which === 'unread' ? isUnread(Math.min(...stamps) - 1) : sql`1`;
  const rows = await store.grading.rows<{ trace_id: string }>(sql`
    SELECT DISTINCT trace_id FROM evidence WHERE received IN ${stamps} AND ${unread}`);
  return rows.map((row) => row.trace_id);
}
