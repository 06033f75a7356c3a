import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { beforeAll, describe, expect, it } from 'vitest';
import { EXAMPLE_QUERIES } from '../../store/index.js';
import { BIN, jsonLines, ROOT, runCli } from '../../test/cli.js';
import { importRecords, OPS_RECORD } from '../../test/ops-record.js';
import { LOOKUP, REFUND, rowsOf, rulesFile, send } from '../../test/refund.js';
import { type ServerProcess, startServer } from '../../test/server.js';
import { turnSpans, type WireSpan } from '../../test/spans.js';

const START = Date.now() - 60_000;
const mended = turnSpans({ calls: [LOOKUP, REFUND], start: START });
const failed = turnSpans({ calls: [{ ...LOOKUP, error: 'Not found' }, REFUND] });
const [mendedId, failedId] = [mended[0]?.traceId, failed[0]?.traceId];
const READ_TOKEN = 'a-token-that-can-read';
const ADMIN_TOKEN = 'a-token-that-can-change';
let server: ServerProcess;

const run = (args: string[], input?: string) =>
  runCli([...args, '--url', server.url], { input, env: { TRACEGRADE_TOKEN: READ_TOKEN } });

beforeAll(async () => {
  const env = {
    TRACEGRADE_SEND_TOKEN: 'a-token-that-can-send',
    TRACEGRADE_READ_TOKEN: READ_TOKEN,
    TRACEGRADE_ADMIN_TOKEN: ADMIN_TOKEN,
  };
  server = await startServer(['--rules', rulesFile()], { env, token: ADMIN_TOKEN });
  await send(server, [...mended.slice(1), ...failed, ...failed]);
  await server.settled();
  await send(server, mended as WireSpan[]);
  await server.settled();
  for (const decision of ['rule', 'agent']) {
    expect((await server.post(`/api/traces/${failedId}/review`, { decision, note: 'No lookup' })).status).toBe(200);
  }
});

describe('the views', () => {
  it('hold each span once, and only the latest verdict and decision', async () => {
    expect(await rowsOf(server, 'SELECT count() FROM spans')).toEqual([[6]]);
    expect(
      await rowsOf(server, 'SELECT trace_id, status, rules, tools, span_count FROM traces ORDER BY status'),
    ).toEqual([
      [failedId, 'fail', ['needs-lookup'], ['query_order', 'refund_apply'], 3],
      [mendedId, 'pass', [], ['query_order', 'refund_apply'], 3],
    ]);
    expect(
      await rowsOf(
        server,
        `SELECT trace_id, rule, severity, step, tool, JSONExtractFloat(args, 'amount')
        FROM findings JOIN steps USING (trace_id, step)`,
      ),
    ).toEqual([[failedId, 'needs-lookup', 'hard', 2, 'refund_apply', 59.9]]);
    expect(await rowsOf(server, 'SELECT trace_id, decision, note FROM reviews')).toEqual([
      [failedId, 'agent', 'No lookup'],
    ]);
  });

  it("give a span's times and attributes", async () => {
    expect(
      await rowsOf(
        server,
        `SELECT start, duration_ms, attributes['gen_ai.tool.name'], resource['service.name'] FROM spans
        WHERE trace_id = '${mendedId}' AND role = 'tool' ORDER BY start LIMIT 1`,
      ),
    ).toEqual([[new Date(START + 2).toISOString().replace('Z', '000Z'), 5, 'query_order', 'shop']]);
  });

  it('are described by the API, which answers a mistake with 400', async () => {
    const { views, examples } = await server.get('/api/query/schema');
    expect(views.map(({ name }: { name: string }) => name).join()).toBe(
      'spans,traces,steps,findings,models,scores,reviews',
    );
    expect(examples).toHaveLength(EXAMPLE_QUERIES.length);
    expect((await server.post('/api/query', { sql: 'SELECT * FROM state' })).status).toBe(400);
  });
});

describe('query', () => {
  it('prints a table with nothing that a terminal acts on', async () => {
    const { stdout } = await run(['query', "SELECT '\\e[2Ja\\nb' AS text, count() AS n FROM traces"]);
    expect(stdout).toBe('text     n\n\ufffd[2Ja b  2\n\n1 row');
  });

  it('prints JSON Lines, for SQL from standard input', async () => {
    const { stdout } = await run(['query', '-', '--json'], '-- all\nSELECT count() AS __proto__ FROM traces;\n');
    expect(stdout).toBe('{"__proto__":2}');
  });

  it('prints CSV that a spreadsheet will not run', async () => {
    const sql = `SELECT '=1+1' AS "@a", '-x' AS b, 'x;=1' AS c, 'say "hi",\\n' AS d, -5 AS e,
      toInt64(-9007199254740993) AS f, NULL AS g, false AS h, ['i'] AS i`;
    expect((await run(['query', sql, '--csv'])).stdout).toBe(
      `'@a,b,c,d,e,f,g,h,i\n'=1+1,'-x,"x;=1","say ""hi"",\n",-5,-9007199254740993,,false,"[""i""]"`,
    );
  });

  it('exits with 2 on a mistake, and says what it is', async () => {
    expect(await run(['query', 'SELECT nme FROM spans'])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("Maybe you meant: ['name']"),
    });
  });
});

it('runs the commands in the docs', async () => {
  const [, commands] = /```sh\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/queries.md'), 'utf8')) ?? [];
  const env = { NODE: process.execPath, BIN, TRACEGRADE_URL: server.url, TRACEGRADE_TOKEN: READ_TOKEN, NO_COLOR: '1' };
  const { stdout } = await execa('sh', ['-ec', `tracegrade() { "$NODE" "$BIN" "$@"; }\n${commands}`], { env });
  expect(stdout).toMatch(new RegExp(`2 rows\\n.*\\n${failedId},needs-lookup,.*${failedId}  fail`, 's'));
});

it('has rows for every example query', async () => {
  const other = await startServer(['--rules', rulesFile()]);
  await send(other, failed);
  await importRecords(other, [OPS_RECORD]);
  await other.post(`/api/traces/${failedId}/review`, { decision: 'agent' });
  for (const { title, sql } of EXAMPLE_QUERIES) expect(await rowsOf(other, sql), title).not.toEqual([]);
});

it('shuts down without waiting for a query', async () => {
  const other = await startServer();
  const many = '(SELECT arrayJoin(range(300000)) AS n)';
  await other.post('/api/query', { sql: 'SELECT 1' });
  const slow = other.post('/api/query', { sql: `SELECT sum(cityHash64(a.n, b.n)) FROM ${many} AS a, ${many} AS b` });
  await sleep(1000);
  expect(await other.stop()).toBe(0);
  expect(await (await slow).json()).toEqual({ message: 'The query was stopped.' });
});

describe('traces --where', () => {
  it('lists the traces that an expression holds of', async () => {
    const { stdout, stderr } = await run(['traces', '--json', '--where', "$count(tools[status = 'error']) > 0"]);
    expect(jsonLines(stdout)).toMatchObject([{ traceId: failedId, status: 'fail' }]);
    expect(stderr).toBe('');
  });

  it('says how many it could not judge', async () => {
    const { stdout, stderr } = await run(['traces', '--where', 'outcome.refunded = true']);
    expect(stdout).toBe('No trace matches.');
    expect(stderr).toMatch(/^2 traces could not be judged for missing evidence, such as \w+: the trace has no outcome/);
  });

  it.each([
    ['tols[0]', 'Did you mean "tools"'],
    ["$eval('1')", '$eval'],
    ['tools[', '--where: '],
  ])('refuses %s as a rule file would', async (expression, message) => {
    expect(await run(['traces', '--where', expression])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  });
});
