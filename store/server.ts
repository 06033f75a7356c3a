import { Readable } from 'node:stream';
import { ClickHouseLogLevel, createClient } from '@clickhouse/client';
import { type Driver, type Link, SESSION_SETTINGS, StoreError } from './connection.js';

// A row is on most replicas before it is acknowledged, and none is read from a replica that lags past a checkpoint.
const CLUSTER_SETTINGS = {
  insert_quorum: 'auto',
  max_replica_delay_for_distributed_queries: '5',
  fallback_to_stale_replicas_for_distributed_queries: 0,
} as const;

/** A ClickHouse server, at `http[s]://user:password@host:port/database`. The database is created if it is missing. */
export async function openServer(address: string, cluster?: string): Promise<Driver> {
  // The address may hold a password, so no message repeats it.
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw new Error("--clickhouse needs the server's HTTP address, such as http://user:password@host:8123/database.");
  }
  const url = new URL(address);
  const database = url.pathname.slice(1) || 'tracegrade';
  if (!/^\w+$/.test(database)) throw new Error("The database's name may hold only letters, digits and underscores.");
  const options = {
    url: url.origin,
    username: decodeURIComponent(url.username) || undefined,
    password: decodeURIComponent(url.password),
    application: 'tracegrade',
    request_timeout: 60_000,
    log: { level: ClickHouseLogLevel.OFF },
  };

  const admin = createClient(options);
  try {
    const exists = await admin.query({ query: `EXISTS DATABASE \`${database}\``, format: 'TabSeparated' });
    const onCluster = cluster ? ` ON CLUSTER '${cluster}'` : '';
    if ((await exists.text()).trim() !== '1') {
      await admin.command({ query: `CREATE DATABASE IF NOT EXISTS \`${database}\`${onCluster}` });
    }
  } catch (error) {
    throw new Error(`Cannot use the database at ${url.origin}: ${new StoreError(error).message}`);
  } finally {
    await admin.close();
  }

  const client = createClient({
    ...options,
    database,
    clickhouse_settings: {
      ...Object.fromEntries(Object.entries(SESSION_SETTINGS).map(([name, value]) => [name, String(value)])),
      // Otherwise an error in mid-answer follows a 200, and half a result could pass for a whole one.
      wait_end_of_query: 1,
      ...(cluster && CLUSTER_SETTINGS),
    },
  });
  const link: Link = {
    client,
    async insert(table, columns, lines) {
      const query = `INSERT INTO ${table} (${columns.join(', ')}) FORMAT JSONCompactEachRow`;
      const { stream } = await client.exec({ query, values: Readable.from([lines], { objectMode: false }) });
      await stream.toArray();
    },
  };
  return { kind: 'server', database, link: async () => link, close: () => client.close() };
}
