import { Clock } from './clock.js';
import { Connection, type Driver } from './connection.js';
import { migrate } from './migrations/index.js';
import type { Cluster } from './migrations/table.js';
import { sql } from './sql.js';

export type StoreLocation = { data: string } | { url: string; cluster?: string };

export interface Store {
  driver: Driver;
  cluster?: Cluster;
  clock: Clock;
  ingest: Connection;
  grading: Connection;
  api: Connection;
  /** For slow housework: deleting, shrinking and backups. */
  upkeep: Connection;
  /** Rejects when the database does not answer. */
  ping(): Promise<void>;
  close(): Promise<void>;
}

// Starting threads costs the live path's statements more than the threads save.
const SMALL_STATEMENTS = { max_threads: 1, output_format_parallel_formatting: 0 };
const CLOCK_SYNC_MS = 60_000;

/** Opens the database and brings its schema up to date. */
export async function openStore(location: StoreLocation): Promise<Store> {
  const name = 'url' in location ? location.cluster : undefined;
  if (name !== undefined && !/^[\w.-]+$/.test(name)) throw new Error(`"${name}" is not a cluster's name.`);
  const driver =
    'url' in location
      ? await (await import('./server.js')).openServer(location.url, name)
      : (await import('./embedded.js')).openEmbedded(location.data);
  const cluster = name === undefined ? undefined : { name, database: driver.database };
  const clock = new Clock();
  const ingest = new Connection(driver, 2, SMALL_STATEMENTS);
  const syncClock = async (): Promise<void> => {
    const { time } = await ingest.row<{ time: number }>(sql`
      SELECT greatest(toUnixTimestamp64Micro(now64(6)), (SELECT max(revision) FROM state)) AS time`);
    clock.set(time);
  };
  try {
    await migrate(ingest, cluster);
    await syncClock();
  } catch (error) {
    await driver.close();
    throw error;
  }
  // A failed sync keeps the last offset; the work that needs the database reports the fault.
  const timer = driver.kind === 'server' ? setInterval(() => syncClock().catch(() => {}), CLOCK_SYNC_MS) : undefined;
  return {
    driver,
    cluster,
    clock,
    ingest,
    grading: new Connection(driver, 2, SMALL_STATEMENTS),
    api: new Connection(driver, 3),
    upkeep: new Connection(driver, 1),
    ping: () => ingest.run(sql`SELECT 1`),
    close() {
      clearInterval(timer);
      return driver.close();
    },
  };
}
