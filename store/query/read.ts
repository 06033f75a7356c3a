import type { ClickHouseClient } from '@clickhouse/client';

/** The format is a setting, since under EXPLAIN a FORMAT clause would be taken as part of the query. */
export async function readWith(client: ClickHouseClient, query: string, signal?: AbortSignal): Promise<Buffer> {
  const { stream } = await client.exec({
    query,
    clickhouse_settings: { default_format: 'JSONCompact' },
    abort_signal: signal,
  });
  return Buffer.concat(await stream.toArray());
}
