import { isUnread } from './arrivals.js';
import { readCheckpoint } from './checkpoint.js';
import type { Store } from './open.js';
import { sql } from './sql.js';

/** Distinct counts. A trace is graded, pending, or neither when it has nothing to grade. */
export interface Stats {
  spans: number;
  traces: number;
  graded: number;
  pending: number;
}

/** A verdict knows how many spans it read, so only the pending traces' spans need counting. */
export async function readStats(store: Store): Promise<Stats> {
  const checkpoint = await readCheckpoint(store);
  const pending = sql`SELECT trace_id FROM evidence WHERE ${isUnread(checkpoint)}`;
  return store.api.row(sql`
    SELECT sum(s) AS spans, sum(t) AS traces, sum(g) AS graded, sum(p) AS pending FROM (
      SELECT sum(v.spans) AS s, countIf(v.spans > 0 OR status != 'ungraded') AS t, countIf(status != 'ungraded') AS g,
        toUInt64(0) AS p
      FROM verdicts AS v FINAL WHERE trace_id NOT IN (${pending})
      UNION ALL
      SELECT uniqExactIf(cityHash64(trace_id, span_id), type = 'span'), uniqExactIf(trace_id, type IN ('span', 'trace')),
        toUInt64(0), uniqExact(trace_id)
      FROM (
        SELECT trace_id, span_id, type FROM evidence WHERE received > ${checkpoint} AND trace_id IN (${pending})
        UNION ALL
        SELECT trace_id, span_id, type FROM evidence WHERE (received, trace_id) IN (
          SELECT received, trace_id FROM arrivals
          WHERE received <= ${checkpoint} AND key IN (SELECT concat('t', trace_id) FROM (${pending})))))`);
}

/** The pending traces, counting only arrivals up to this stamp. */
export async function countPending(store: Store, upTo: number): Promise<number> {
  const { pending } = await store.api.row<{ pending: number }>(sql`
    SELECT uniqExact(trace_id) AS pending FROM evidence
    WHERE received <= ${upTo} AND ${isUnread(await readCheckpoint(store))}`);
  return pending;
}
