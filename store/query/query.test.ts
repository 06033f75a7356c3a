import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { ROOT, tempFolder } from '../../test/cli.js';
import { startClickHouse } from '../../test/clickhouse-shim.js';
import { Connection } from '../connection.js';
import { maskKey, openStore, type Store } from '../index.js';
import { sql } from '../sql.js';
import { describeViews, EXAMPLE_QUERIES, QueryError, QueryRunner } from './index.js';

const folder = tempFolder({ 'private.txt': 'private words' });
const FILE = `'${join(folder, 'private.txt')}'`;
const OUT = `'${join(folder, 'out.csv')}'`;
let requests = 0;
const listener = createServer((_, response) => response.end(String(++requests))).listen(0, '127.0.0.1');
await once(listener, 'listening');
afterAll(() => void listener.close());
const HOST = `127.0.0.1:${(listener.address() as AddressInfo).port}`;
const WEB = `'http://${HOST}/a.csv'`;

const SLOW = `SELECT count() FROM (SELECT arrayJoin(range(300000)) AS a) AS x, (SELECT arrayJoin(range(300000)) AS b) AS y
  WHERE cityHash64(a, b) = 1`;

const MISUSES = {
  'anything but one SELECT': [
    "INSERT INTO state VALUES ('a', 'b', 1)",
    "WITH 1 AS n INSERT INTO state SELECT 'a', 'b', n",
    'DROP VIEW spans',
    'ALTER TABLE state DELETE WHERE 1',
    'CREATE TABLE mine (a Int8) ENGINE = Memory',
    'SET max_threads = 9',
    'SET ROLE owner',
    'USE system',
    'SYSTEM STOP MERGES',
    "KILL QUERY WHERE query_id = 'none'",
    'SHOW TABLES',
    'EXPLAIN SELECT 1',
    'SELECT 1; DROP VIEW spans',
    'SELECT 1\n\nDROP VIEW spans',
    'SELECT 1) UNION ALL (SELECT 2',
    'SELECT 1 FORMAT CSV',
    `SELECT 1 INTO OUTFILE ${OUT}`,
    `EXPLAIN AST SELECT 1 INTO OUTFILE ${OUT}`,
    `DESCRIBE url(${WEB})`,
    `DESCRIBE file(${FILE}, LineAsString)`,
  ].map((text) => [text, /Only one SELECT|Syntax error/] as const),
  'what is off the allow-list': [
    `SELECT * FROM file(${FILE}, LineAsString)`,
    `SELECT * FROM url(${WEB})`,
    `SELECT * FROM s3('http://${HOST}/bucket/a.csv', NOSIGN)`,
    `SELECT * FROM remote('${HOST}', system.one)`,
    "SELECT * FROM executable('true', CSV, 'a String')",
    "SELECT * FROM merge('state')",
    `SELECT * FROM ${FILE}`,
    `SELECT * FROM values('a UInt8, b String ALIAS file(\\${FILE.slice(0, -1)}\\')', 1)`,
    'SELECT * FROM (EXPLAIN SELECT 1)',
    `SELECT 1 IN url(${WEB})`,
    `SELECT file(${FILE})`,
    `SELECT "file"(${FILE})`,
    `SELECT * APPLY(file) FROM (SELECT ${FILE})`,
    `SELECT * APPLY(x -> file(x)) FROM (SELECT ${FILE})`,
    `SELECT * REPLACE (file(a) AS a) FROM (SELECT ${FILE} AS a)`,
    `SELECT arrayMap(file, [${FILE}])`,
    `WITH file AS f SELECT arrayMap(f, [${FILE}])`,
    `SELECT count() OVER w FROM spans WINDOW w AS (PARTITION BY file(${FILE}))`,
    `SELECT 1 AS n, '' AS s ORDER BY n WITH FILL TO 3 INTERPOLATE (s AS file(${FILE}))`,
    'SELECT * FROM (SELECT 1 SETTINGS max_threads = 9)',
    "SELECT getSetting('max_threads')",
    'SELECT hostname()',
    'SELECT sleep(1)',
    "SELECT levenshteinDistance('a', 'b')",
    "SELECT groupFormatIf('CSV')(1, 1)",
    "SELECT __getScalar('a')",
    'SELECT * FROM state',
    'SELECT * FROM spans JOIN evidence USING trace_id',
    'SELECT * FROM system.processes',
    'SELECT * FROM `system`.`tables`',
    'SELECT * FROM information_schema.tables',
    'WITH state AS (SELECT * FROM state) SELECT * FROM state',
    "SELECT ('a', 'b', 1) IN state",
    "WITH state AS s, s AS t SELECT ('a', 'b', 1) GLOBAL NOT IN t",
    'SELECT 0 IN system.one',
  ].map((text) => [text, /is not allowed/] as const),
  others: [
    ['SELECT 1 SETTINGS readonly = 0', /SETTINGS/],
    [
      `SELECT * FROM spans SETTINGS additional_table_filters = {'spans': 'file(\\${FILE.slice(0, -1)}\\') != name'}`,
      /SETTINGS/,
    ],
    ['SELECT in(1 AS "a\n   Literal 1", state)', /line break/],
  ] as const,
};

const ORDINARY: [string, unknown[][]][] = [
  ['-- how many?\nselect COUNT(*) /* all */ from spans; ', [[0]]],
  ['\uFEFFSELECT 1\r\n', [[1]]],
  ["SELECT 'file(); -- FORMAT `a\\nb`' AS file, 2 AS state ORDER BY state", [['file(); -- FORMAT `a\nb`', 2]]],
  [
    'SELECT toUInt64(9007199254740993), [toInt64(-9007199254740993), 5]',
    [['9007199254740993', ['-9007199254740993', 5]]],
  ],
  [
    "SELECT toDateTime64('2027-01-31 14:00:00.25', 3), DATE '2027-01-31' + INTERVAL 1 DAY",
    [['2027-01-31T14:00:00.250Z', '2027-02-01']],
  ],
  [
    'WITH a AS (SELECT 1 AS n), "订单" AS (SELECT 1 AS n, 2 AS m) SELECT m FROM a JOIN "订单" USING n WHERE n IN a',
    [[2]],
  ],
  ['WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT sum(n) FROM r', [[6]]],
  ['WITH [1, 2] AS wanted, x -> x * 2 AS twice SELECT twice(1) IN wanted, arrayMap(x -> x + 1, wanted)', [[1, [2, 3]]]],
  [
    'SELECT n, sum(n) OVER (ORDER BY n), rank() OVER w FROM (SELECT arrayJoin([1, 2]) AS n) WINDOW w AS (ORDER BY n)',
    [
      [1, 1, 1],
      [2, 3, 2],
    ],
  ],
  [`SELECT JSONExtractInt('{"a":1}', 'a'), JSON_VALUE('{"a":"b"}', '$.a')`, [[1, 'b']]],
  [
    "SELECT CASE 1 WHEN 1 THEN 'a' || 'b' END, 'Ab' ILIKE 'a%', 2 BETWEEN 1 AND 3, EXTRACT(YEAR FROM toDate(0))",
    [['ab', 1, 1, 1970]],
  ],
  [
    "SELECT median(n), count(DISTINCT n), sumIf(n, n > 1), stddev_pop(n), string_agg('a', ',') FROM (SELECT arrayJoin([1, 3]) AS n)",
    [[2, 2, 3, 1, 'a,a']],
  ],
  ['SELECT * EXCEPT b FROM (SELECT 1 AS a, 2 AS b) WHERE NOT EXISTS (SELECT 1 FROM reviews) EXCEPT SELECT 5', [[1]]],
  [
    'SELECT n, count() FROM (SELECT arrayJoin([7, 7]) AS n) GROUP BY n WITH TOTALS',
    [
      [7, 2],
      [0, 2],
    ],
  ],
];

describe.each(['embedded', 'server'])('SQL on the %s driver', (kind) => {
  let store: Store;
  let runner: QueryRunner;
  beforeAll(async () => {
    const database = kind === 'server' ? await startClickHouse() : undefined;
    store = await openStore(database ? { url: database.url } : { data: join(tempFolder(), 'a & b') });
    await maskKey(store);
    runner = new QueryRunner(store);
    return async () => {
      await store.close();
      await database?.close();
    };
  });

  it.each(Object.values(MISUSES).flat())('refuses %s', async (text, message) => {
    await expect(runner.run(text)).rejects.toMatchObject({ kind: 'refused', message: expect.stringMatching(message) });
    expect(readdirSync(folder)).toEqual(['private.txt']);
    expect(requests).toBe(0);
  });

  it.each(ORDINARY)('runs %s', async (text, rows) => {
    expect((await runner.run(text)).rows).toEqual(rows);
  });

  it.each([
    ['SELECT nme FROM spans', /Maybe you meant: \['name'\]/],
    ['SELECT cont() FROM spans', /does not exist.*'count'/],
    ['SELECT * FROM span', /UNKNOWN_TABLE/],
    ['SELECT 1 +', /^Syntax error: failed at position (?!.*formatQuery)/s],
    [' ', /Empty query/],
  ])("gives ClickHouse's message for %j", async (text, message) => {
    await expect(runner.run(text)).rejects.toMatchObject({ kind: 'refused', message: expect.stringMatching(message) });
  });

  it('has the columns that it describes', async () => {
    for (const { name, columns } of describeViews()) {
      expect(await runner.run(`SELECT * FROM ${name}`)).toMatchObject({
        columns: columns.map((column) => column.name),
        types: columns.map((column) => column.type),
      });
    }
  });

  it('replaces a view whose definition has changed', async () => {
    await store.api.run(sql`CREATE OR REPLACE VIEW reviews AS SELECT 1 AS old`);
    expect((await runner.run('SELECT * FROM reviews')).columns).toContain('decision');
  });

  it.each([
    ['SELECT arrayJoin(range(10001))', /10,000 rows/],
    ['SELECT arrayJoin(range(6000)) UNION ALL SELECT arrayJoin(range(6000))', /10,000 rows/],
    ["SELECT repeat('x', 100000) FROM (SELECT arrayJoin(range(200)))", /16 MiB/],
    ['SELECT length(range(400000000))', /memory limit/],
    [`SELECT '${'x'.repeat(65_536)}'`, /65536 characters/],
  ])('refuses what is past a limit, and answers the next query whole (%#)', async (text, message) => {
    await expect(runner.run(text)).rejects.toThrow(message);
    expect((await runner.run('SELECT arrayJoin(range(10000))')).rows).toHaveLength(10_000);
  });

  it('stops a query at its time limit', async () => {
    await expect(new QueryRunner(store, { seconds: 1 }).run(SLOW)).rejects.toThrow('time limit of 1 s');
  });

  it.runIf(kind === 'embedded')('bounds its queue, holds up no write, and stops at once when asked', async () => {
    const patient = new QueryRunner(store, { seconds: 600, waiting: 1 });
    const caller = new AbortController();
    const slow = patient.run(SLOW, caller.signal).catch((error) => error.kind);
    await sleep(1000);
    const next = patient.run('SELECT 1');
    await expect(patient.run('SELECT 2')).rejects.toMatchObject({ kind: 'busy' });
    await store.ingest.insertRows('state', [{ name: 'written', value: '', revision: 1 }]);
    caller.abort();
    expect(await slow).toBe('busy');
    expect((await next).rows).toEqual([[1]]);

    const last = patient.run(SLOW).catch((error) => error.kind);
    await sleep(1000);
    await patient.close();
    expect(await last).toBe('busy');
    const running = () => store.api.rows(sql`SELECT 1 FROM system.processes WHERE query LIKE '(SELECT%'`);
    await expect.poll(running, { timeout: 20_000 }).toEqual([]);
  });

  it.runIf(kind === 'embedded')("has the engine's grants behind the allow-list", async () => {
    const reader = await store.driver.reader({});
    for (const table of ['state', 'evidence', `url(${WEB})`, `file(${FILE})`]) {
      await expect(reader.read(`SELECT * FROM ${table}`)).rejects.toMatchObject({ type: 'ACCESS_DENIED' });
    }
  });

  it.runIf(kind === 'embedded')('keeps the rows of a failed statement out of the next answer', async () => {
    const connection = new Connection(store.driver, 1);
    const failing = sql`SELECT throwIf(number = 3) FROM numbers(9) SETTINGS max_block_size = 1`;
    await expect(connection.rows(failing)).rejects.toThrow();
    expect(await connection.rows(sql`SELECT 5 AS n`)).toEqual([{ n: 5 }]);
  });

  it.runIf(kind === 'embedded')('refuses a hidden table under any alias', async () => {
    const pieces = fc.constantFrom(
      '\n',
      '\r',
      ' ',
      '(alias ',
      ')',
      '(children 1)',
      'Literal ',
      "'",
      '`',
      '\\',
      'a',
      '\u2028',
    );
    const names = fc.array(pieces, { minLength: 1, maxLength: 6 }).map((parts) => parts.join(''));
    const property = fc.asyncProperty(names, async (name) => {
      const quoted = `"${name.replaceAll('\\', '\\\\')}"`;
      const error = await runner.run(`WITH state AS ${quoted} SELECT ('a', 'b', 1) IN ${quoted}`).catch((e) => e);
      expect(error).toBeInstanceOf(QueryError);
      expect(error.message).toMatch(/is not allowed|line break/);
    });
    await fc.assert(property, { seed: 6, numRuns: 60 });
  });
});

it('runs queries on a server as the account that is named for them', async () => {
  const database = await startClickHouse();
  vi.stubEnv('TRACEGRADE_CLICKHOUSE_READER', 'nobody:wrong');
  const store = await openStore({ url: database.url });
  vi.unstubAllEnvs();
  await expect(new QueryRunner(store).run('SELECT 1')).rejects.toThrow('AUTHENTICATION_FAILED');
  await store.close();
  await database.close();
});

it('is documented as it is defined', () => {
  const page = readFileSync(join(ROOT, 'docs/queries.md'), 'utf8');
  for (const { name, description, columns } of describeViews()) {
    const rows = columns.map((column) => `| \`${column.name}\` | \`${column.type}\` | ${column.description} |`);
    expect(page).toContain(
      `### ${name}\n\n${description}\n\n| Column | Type | |\n|---|---|---|\n${rows.join('\n')}\n\n`,
    );
  }
  for (const { title, sql } of EXAMPLE_QUERIES) expect(page).toContain(`### ${title}\n\n\`\`\`sql\n${sql}\n\`\`\``);
});
