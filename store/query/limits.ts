import { availableParallelism } from 'node:os';

export const QUERY_LIMITS = {
  characters: 65_536,
  seconds: 10,
  memoryMiB: 1024,
  rows: 10_000,
  resultMiB: 16,
  /** Queries that may wait behind the one that runs. */
  waiting: 8,
};

export type QueryLimits = typeof QUERY_LIMITS;

/** The query is at fault (`refused`), or came at a bad time (`busy`). The message is for its author, not for a log. */
export class QueryError extends Error {
  constructor(
    message: string,
    readonly kind: 'refused' | 'busy' = 'refused',
  ) {
    super(message);
  }
}

export function settingsFor(limits: QueryLimits): Record<string, string | number> {
  return {
    max_execution_time: limits.seconds,
    max_memory_usage: limits.memoryMiB * 2 ** 20,
    max_result_rows: limits.rows,
    max_result_bytes: limits.resultMiB * 2 ** 20,
    // A server's profile may say `break`, which would pass part of a result for the whole.
    result_overflow_mode: 'throw',
    timeout_overflow_mode: 'throw',
    read_overflow_mode: 'throw',
    group_by_overflow_mode: 'throw',
    // Past its memory a query would spill to the disk that ingest needs.
    max_bytes_ratio_before_external_group_by: 0,
    max_bytes_ratio_before_external_sort: 0,
    max_threads: Math.max(1, Math.floor(availableParallelism() / 2)),
    // Time is checked between blocks.
    max_block_size: 8192,
    session_timezone: 'UTC',
    date_time_output_format: 'iso',
    // Last: nothing can be set after it.
    readonly: 1,
  };
}

type Limit = 'seconds' | 'memoryMiB' | 'result';

export function pastLimit(limit: Limit, { seconds, memoryMiB, rows, resultMiB }: QueryLimits): QueryError {
  const narrow = 'Narrow it, for instance by time.';
  const messages: Record<Limit, string> = {
    seconds: `The query ran past the time limit of ${seconds} s. ${narrow}`,
    memoryMiB: `The query needs more than the memory limit of ${memoryMiB} MiB. ${narrow}`,
    result: `The result is past the limit of ${rows.toLocaleString('en')} rows or ${resultMiB} MiB. Aggregate it, or add LIMIT.`,
  };
  return new QueryError(messages[limit]);
}

/** ClickHouse's names for a limit that was passed. */
export const LIMIT_OF_ERROR: Record<string, Limit> = {
  TIMEOUT_EXCEEDED: 'seconds',
  TOO_SLOW: 'seconds',
  MEMORY_LIMIT_EXCEEDED: 'memoryMiB',
  TOO_MANY_ROWS_OR_BYTES: 'result',
};
