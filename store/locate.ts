import type { Connection } from './connection.js';
import { sql } from './sql.js';

/** Where a trace's evidence is. */
export interface Location {
  traceId: string;
  /** The arrivals that hold it. */
  stamps: number[];
  hasRoot: boolean;
  bytes: number;
  /** Empty when it is in none. */
  conversation: string;
}

export function traceKey(traceId: string): string {
  return `t${traceId}`;
}

export function conversationKey(service: string | undefined, conversationId: string): string {
  return `c${JSON.stringify([service ?? '', conversationId])}`;
}

/** Ids that are not stored are left out. */
export async function locate(connection: Connection, traceIds: readonly string[]): Promise<Location[]> {
  if (traceIds.length === 0) return [];
  return connection.rows(sql`
    SELECT trace_id AS traceId, groupUniqArray(received) AS stamps, max(has_root) AS hasRoot, sum(a.bytes) AS bytes,
      argMinIf(a.conversation, start_ms, a.conversation != '') AS conversation
    FROM arrivals AS a WHERE key IN ${traceIds.map(traceKey)} GROUP BY trace_id`);
}

/**
 * Each conversation's turns in order, as far as `reach` turns from any of the given traces. A conversation may have any
 * number of turns, so the others stay in the database.
 */
export async function turnsAround(connection: Connection, traces: Location[], reach: number): Promise<string[][]> {
  const turns = traces.filter((trace) => trace.conversation);
  if (turns.length === 0) return [];
  const rows = await connection.rows<{ turns: string[] }>(sql`
    SELECT arrayMap(turn -> turn.2, arraySort(groupArray((start, trace_id)))) AS turns
    FROM (
      SELECT key, trace_id, start, max(trace_id IN ${turns.map((turn) => turn.traceId)}) OVER (
        PARTITION BY key ORDER BY start, trace_id ROWS BETWEEN ${reach} PRECEDING AND ${reach} FOLLOWING) AS near
      FROM (
        SELECT key, trace_id, min(start_ms) AS start FROM arrivals
        WHERE key IN ${[...new Set(turns.map((turn) => turn.conversation))]} GROUP BY key, trace_id))
    WHERE near GROUP BY key HAVING count() > 1`);
  return rows.map((row) => row.turns);
}
