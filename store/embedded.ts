import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createClient } from '@clickhouse/client';
import { Session } from 'chdb';
import { createChdbConnection } from 'chdb/connection';
import { type Driver, type Link, SESSION_SETTINGS } from './connection.js';
import { refuseNewerSchema, SCHEMA_VERSION } from './migrations/index.js';

const DATABASE = 'tracegrade';

// The engine's defaults suit a machine of its own: caches of gigabytes, and 16 merges at once.
const CONFIG = `<clickhouse>
  <backups><allowed_path>backups</allowed_path></backups>
  <mark_cache_size>33554432</mark_cache_size>
  <index_mark_cache_size>8388608</index_mark_cache_size>
  <background_pool_size>2</background_pool_size>
  <background_merges_mutations_concurrency_ratio>2</background_merges_mutations_concurrency_ratio>
  <merge_tree>
    <number_of_free_entries_in_pool_to_lower_max_size_of_merge>1</number_of_free_entries_in_pool_to_lower_max_size_of_merge>
    <number_of_free_entries_in_pool_to_execute_mutation>1</number_of_free_entries_in_pool_to_execute_mutation>
    <number_of_free_entries_in_pool_to_execute_optimize_entire_partition>1</number_of_free_entries_in_pool_to_execute_optimize_entire_partition>
  </merge_tree>
</clickhouse>
`;

/** ClickHouse inside this process. Load it on the main thread only: a worker that has loaded it hangs the process. */
export function openEmbedded(folder: string): Driver {
  const marker = join(folder, 'schema-version');
  // Opening the engine already changes its files, so the version is also kept where it can be read first.
  if (existsSync(marker)) refuseNewerSchema(Number(readFileSync(marker, 'utf8')));
  const path = resolve(folder, 'clickhouse');
  const first = openEngine(path);
  writeFileSync(marker, `${SCHEMA_VERSION}\n`);
  releaseAbortSignal();
  first.query(`CREATE DATABASE IF NOT EXISTS ${DATABASE} ENGINE = Atomic`);
  const links: Link[] = [];
  const settings = Object.entries(SESSION_SETTINGS).map(([name, value]) => `${name} = ${value}`);

  return {
    kind: 'embedded',
    database: DATABASE,
    backupFolder: join(path, 'backups'),
    async link() {
      const connection = createChdbConnection({ path });
      // The adapter ignores the client's `database` option.
      await connection.chdb.queryAsync(`USE ${DATABASE}; SET ${settings.join(', ')}`);
      const link: Link = {
        // The adapter's types come from another copy of the client's base package.
        client: createClient({ connection: connection as never }),
        async insert(table, columns, values) {
          // The client's own insert decodes the bytes to a string and back, on this thread.
          await connection.chdb.rawInsert({ table, columns: [...columns], values, format: 'JSONCompactEachRow' });
        },
      };
      links.push(link);
      return link;
    },
    async close() {
      await Promise.all(links.map(({ client }) => client.close()));
      first.close();
    },
  };
}

// Later connections take their configuration from the first one, for as long as it stays open.
function openEngine(path: string): Session {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const config = join(path, 'engine.xml');
  writeFileSync(config, CONFIG);
  try {
    return new Session(path, { connectionArgs: [`--config-file=${config}`] });
  } catch (cause) {
    throw new Error(
      `Cannot open the data folder ${dirname(path)}. Most likely another tracegrade is using it: stop that one, or name ` +
        'another folder with --data.',
      { cause },
    );
  }
}

// The engine takes over SIGABRT, and a process that runs out of memory then hangs for minutes instead of dying.
// Adding and removing a listener puts the default action back.
function releaseAbortSignal(): void {
  const listener = (): void => {};
  process.on('SIGABRT', listener).off('SIGABRT', listener);
}
