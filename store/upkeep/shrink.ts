import { type TraceEntry, withoutToolList } from '../../trace/index.js';
import type { Store } from '../open.js';
import type { StoredTrace } from '../read.js';
import { encodeRow } from '../row.js';
import { sql } from '../sql.js';
import { mutate, qualified } from './mutate.js';

/** A result longer than this, as JSON, is bulky. */
export const BULKY_LENGTH = 2000;

/** A page, by id, of the passed and unreviewed traces with a bulky result whose last arrival is in `[from, to)`. */
export async function bulkyPassedTraces(store: Store, from: number, to: number, after: string): Promise<string[]> {
  const rows = await store.upkeep.rows<{ trace_id: string }>(sql`
    SELECT trace_id FROM verdicts FINAL
    WHERE last_received >= ${from} AND last_received < ${to} AND trace_id > ${after} AND status = 'pass'
      AND arrayExists(result -> lengthUTF8(result) > ${BULKY_LENGTH}, step_result)
      AND trace_id NOT IN (SELECT trace_id FROM decisions FINAL)
    ORDER BY trace_id LIMIT 2000`);
  return rows.map((row) => row.trace_id);
}

/** It takes the stamp of the trace's last arrival, so that nothing counts as new. */
export function encodeShrunk({ traceId, stamps, imported }: StoredTrace, entry: TraceEntry): string {
  const body = { type: 'trace', traceId, entry: withoutToolList(entry) };
  return encodeRow([stamps.at(-1), imported, traceId, 'shrunk', body]);
}

export function writeShrunk(store: Store, lines: Uint8Array): Promise<void> {
  return store.upkeep.insert('evidence', ['received', 'imported', 'trace_id', 'type', 'body'], lines);
}

/** Empties the records that the shrunk copies stamped in `[from, to)` stand in for. Their other columns stay. */
export async function dropShrunkBodies(store: Store, from: number, to: number): Promise<void> {
  const shrunk = sql`trace_id IN (
    SELECT trace_id FROM ${qualified(store, 'evidence')} WHERE received >= ${from} AND received < ${to} AND type = 'shrunk')`;
  const originals = sql`received < ${to} AND type IN ('span', 'log', 'trace')`;
  await mutate(store, 'evidence', sql`UPDATE body = '' WHERE ${originals} AND ${shrunk}`);
  const short = sql`arrayMap(result -> if(lengthUTF8(result) > ${BULKY_LENGTH}, '', result), step_result)`;
  await mutate(store, 'verdicts', sql`UPDATE step_result = ${short} WHERE last_received < ${to} AND ${shrunk}`);
}
