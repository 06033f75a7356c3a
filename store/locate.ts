import { CHECKPOINT } from './checkpoint.js';
import type { Connection } from './connection.js';
import type { Store } from './open.js';
import { type Sql, sql } from './sql.js';

/** Where a trace's evidence is. */
export interface Location {
  traceId: string;
  /** The arrivals that hold it. */
  stamps: number[];
  hasRoot: boolean;
  bytes: number;
  /** Its service and conversation id as one key; empty when it is in none. */
  conversation: string;
}

/** Each trace's share of each arrival. The earliest span that names a conversation places the trace in it. */
export function sharesOf(where: Sql): Sql {
  return sql`
    SELECT trace_id, received,
      argMinIf(concat('c', toJSONString([service, conversation_id])), start_us, conversation_id != '') AS conversation,
      intDiv(minIf(start_us, conversation_id != ''), 1000) AS start_ms, max(is_root) AS has_root, sum(size) AS bytes
    FROM evidence WHERE ${where} GROUP BY trace_id, received`;
}

/** Files these arrivals under their traces and conversations. Doing it twice is harmless. */
export function indexArrivals(store: Store, stamps: number[]): Promise<void> {
  return store.grading.run(sql`
    INSERT INTO arrivals (key, trace_id, received, conversation, start_ms, has_root, bytes)
    SELECT arrayJoin(arrayFilter(key -> key != '', [concat('t', trace_id), conversation])), *
    FROM (${sharesOf(sql`received IN ${stamps}`)})`);
}

function indexedShares(traceIds: readonly string[]): Sql {
  return sql`
    SELECT trace_id, received, conversation, start_ms, has_root, bytes FROM arrivals
    WHERE key IN ${traceIds.map((id) => `t${id}`)}`;
}

function locationsIn(shares: Sql): Sql {
  return sql`
    SELECT trace_id AS traceId, groupUniqArray(received) AS stamps, max(has_root) AS hasRoot,
      arraySum(maxMap([received], [share.bytes]).2) AS bytes,
      argMinIf(share.conversation, start_ms, share.conversation != '') AS conversation
    FROM (${shares}) AS share GROUP BY trace_id`;
}

/** Ids that are not stored are left out. */
export async function locate(connection: Connection, traceIds: readonly string[]): Promise<Location[]> {
  if (traceIds.length === 0) return [];
  // The index is complete only up to the checkpoint.
  const recent = sharesOf(sql`received > (${CHECKPOINT}) AND trace_id IN ${traceIds}`);
  return connection.rows(locationsIn(sql`${indexedShares(traceIds)} UNION ALL ${recent}`));
}

/** For the grader, which has indexed every arrival that it works on. */
export async function locateIndexed(connection: Connection, traceIds: readonly string[]): Promise<Location[]> {
  return traceIds.length === 0 ? [] : connection.rows(locationsIn(indexedShares(traceIds)));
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
