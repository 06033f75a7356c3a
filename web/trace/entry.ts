import { queryOptions, type UseQueryOptions } from '@tanstack/react-query';
import { get } from '../api/client.js';
import type { StoredEntry } from '../api/types.js';

export function tracePath(traceId: string, part = ''): string {
  return `traces/${encodeURIComponent(traceId)}${part}`;
}

/** Not live: a trace can be megabytes, and other traces' arrival does not change it. */
export function entryQuery(traceId: string): UseQueryOptions<StoredEntry, Error, StoredEntry, string[]> {
  return queryOptions({
    queryKey: ['trace', traceId],
    queryFn: ({ signal }) => get<StoredEntry>(tracePath(traceId), signal),
    staleTime: 10_000,
    refetchInterval: ({ state: { data } }) =>
      data?.gradable && (!data.verdict || data.trace.unfinished === 'running') ? 2000 : 30_000,
  });
}
