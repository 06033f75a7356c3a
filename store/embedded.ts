import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { type ClickHouseClient, createClient } from '@clickhouse/client';
import { Session } from 'chdb';
import { createChdbConnection } from 'chdb/connection';
import escapeMarkup from 'escape-html';
import { type Driver, type Link, SESSION_SETTINGS } from './connection.js';
import { refuseNewerSchema, SCHEMA_VERSION } from './migrations/index.js';
import { readWith } from './query/read.js';
import { VIEW_NAMES } from './query/views.js';
import { join as joinSql, raw, sql } from './sql.js';

const DATABASE = 'tracegrade';
const FREED_BYTES_KEPT = 48 * 2 ** 20;

// The engine's defaults suit a machine of its own: caches of gigabytes, a fifth of its memory kept once freed, and 16 merges at once.
const configWith = (users: string): string => `<clickhouse>
  <users_config>${escapeMarkup(users)}</users_config>
  <backups><allowed_path>scratch</allowed_path></backups>
  <mark_cache_size>33554432</mark_cache_size>
  <index_mark_cache_size>8388608</index_mark_cache_size>
  <query_condition_cache_size>8388608</query_condition_cache_size>
  <max_thread_pool_free_size>8</max_thread_pool_free_size>
  <memory_worker_period_ms>500</memory_worker_period_ms>
  <memory_worker_purge_dirty_pages_threshold_ratio>${(FREED_BYTES_KEPT / totalmem()).toFixed(6)}</memory_worker_purge_dirty_pages_threshold_ratio>
  <background_pool_size>2</background_pool_size>
  <background_merges_mutations_concurrency_ratio>2</background_merges_mutations_concurrency_ratio>
  <merge_tree>
    <auto_statistics_types></auto_statistics_types>
    <number_of_free_entries_in_pool_to_lower_max_size_of_merge>1</number_of_free_entries_in_pool_to_lower_max_size_of_merge>
    <number_of_free_entries_in_pool_to_execute_mutation>1</number_of_free_entries_in_pool_to_execute_mutation>
    <number_of_free_entries_in_pool_to_execute_optimize_entire_partition>1</number_of_free_entries_in_pool_to_execute_optimize_entire_partition>
  </merge_tree>
</clickhouse>
`;

// The engine has one user and cannot create more, so a link gives up its rights by taking the reader's role.
const USERS = `<clickhouse>
  <profiles><default><local_filesystem_read_method>pread</local_filesystem_read_method></default></profiles>
  <roles>
    <owner><grants><query>GRANT ALL ON *.*</query></grants></owner>
    <reader><grants>
      ${VIEW_NAMES.map((view) => `<query>GRANT SELECT ON ${DATABASE}.${view}</query>`).join('')}
    </grants></reader>
  </roles>
  <users><default>
    <password/><profile>default</profile><networks><ip>127.0.0.1</ip></networks>
    <grants><query>GRANT owner, reader</query></grants>
  </default></users>
</clickhouse>
`;
const READER_TAG = 'user query';

/** ClickHouse inside this process. Load it on the main thread only: a worker that has loaded it hangs the process. */
export function openEmbedded(folder: string): Driver {
  const marker = join(folder, 'schema-version');
  // Opening the engine already changes its files, so the version is also kept where it can be read first.
  if (existsSync(marker)) refuseNewerSchema(Number(readFileSync(marker, 'utf8')));
  const path = resolve(folder, 'clickhouse');
  // The engine would read these as a pattern in the name of a file to insert.
  if (/[*?{]/.test(path)) throw new Error(`The data folder's path must hold no *, ? or {. Name another with --data.`);
  const first = openEngine(path);
  writeFileSync(marker, `${SCHEMA_VERSION}\n`);
  releaseAbortSignal();
  first.query(`CREATE DATABASE IF NOT EXISTS ${DATABASE} ENGINE = Atomic`);
  // A crash leaves its inserts and backups here.
  const scratch = join(path, 'scratch');
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch);
  const clients: ClickHouseClient[] = [];

  async function link(role: 'owner' | 'reader', settings: Record<string, string | number> = {}): Promise<Link> {
    const connection = withoutLeftovers(createChdbConnection({ path }));
    // The adapter's types come from another copy of the client's base package.
    const client = createClient({ connection: connection as never });
    const file = join(scratch, `insert-${clients.push(client)}`);
    const list = Object.entries({ ...SESSION_SETTINGS, ...settings }).map(([name, to]) => sql`${raw(name)} = ${to}`);
    // The adapter ignores the client's `database` option.
    await connection.chdb.queryAsync(`USE ${DATABASE}; SET ROLE ${role}; SET ${joinSql(list, ', ').text}`);
    return {
      client,
      // Through a file, which the engine reads twice as fast as data in a statement, and never runs as SQL.
      async insert(table, columns, lines) {
        try {
          await writeFile(file, lines);
          const statement = sql`INSERT INTO ${raw(`${table} (${columns})`)} FROM INFILE ${file} FORMAT JSONCompactEachRow`;
          await client.command({ query: statement.text });
        } finally {
          rmSync(file, { force: true });
        }
      },
    };
  }

  return {
    kind: 'embedded',
    database: DATABASE,
    backupFolder: scratch,
    link: (settings) => link('owner', settings),
    async reader(settings) {
      const [reader, owner] = await Promise.all([
        link('reader', { log_comment: READER_TAG, ...settings }),
        link('owner'),
      ]);
      // Aborting a call would only reject its promise, and leave the engine at work.
      const query = sql`KILL QUERY WHERE Settings['log_comment'] = ${READER_TAG} ASYNC`.text;
      return {
        read: (statement) => readWith(reader.client, statement),
        interrupt: async () => void (await owner.client.command({ query }).catch(() => {})),
      };
    },
    async close() {
      await Promise.all(clients.map((client) => client.close()));
      first.close();
    },
  };
}

// A query that fails stays in the connection until the next one, and what it had written would begin that one's answer.
function withoutLeftovers(connection: ReturnType<typeof createChdbConnection>): typeof connection {
  const exec = connection.exec.bind(connection);
  let isClean = true;
  const clean = async (): Promise<void> => {
    isClean = false;
    await connection.chdb.queryAsync('SELECT 1 FORMAT Null');
    isClean = true;
  };
  connection.exec = async (params) => {
    if (!isClean) await clean();
    return exec(params).catch(async (error) => {
      await clean().catch(() => {});
      throw error;
    });
  };
  return connection;
}

// Later connections take their configuration from the first one, for as long as it stays open.
function openEngine(path: string): Session {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const config = join(path, 'engine.xml');
  const users = join(path, 'users.xml');
  writeFileSync(config, configWith(users));
  writeFileSync(users, USERS);
  // The default folder is inside the user's project, and traces must not be committed by accident.
  writeFileSync(join(path, '.gitignore'), '*\n');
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
