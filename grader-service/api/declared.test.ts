import { beforeAll, expect, test } from 'vitest';
import { jsonLines, runCli } from '../../test/cli.js';
import { importRecords, OPS_RECORD } from '../../test/ops-record.js';
import { rowsOf, rulesFile } from '../../test/refund.js';
import { type ServerProcess, startServer } from '../../test/server.js';

const RULES = `tools:
  charge: { failed: result.code != 0 }
  tail: { effect: read, failed: false }
  wrap_up: { answer: args.note }
prices:
  house-small: { input: 2, output: 10 }
rules:
  - { id: no-failure, severity: hard, forbid: "status = 'error'" }
`;
const SHOP = {
  id: 'shop',
  task: 'Charge the card.',
  models: [{ model: 'house-small', input: 1000, output: 100 }],
  trace: [
    { tool: 'charge', result: { code: 7 } },
    { tool: 'tail', result: 'Error: disk full' },
    { tool: 'wrap_up', arguments: { note: 'It was declined.' } },
  ],
};
const BARE = { id: 'bare', task: 'Hello', models: ['unlisted'], trace: [], answer: 'Hi.' };

let server: ServerProcess;
const run = async (...args: string[]) => jsonLines((await runCli([...args, '--json', '--url', server.url])).stdout);

beforeAll(async () => {
  server = await startServer(['--rules', rulesFile(RULES)]);
  await importRecords(server, [OPS_RECORD, SHOP, BARE]);
});

test('the API, show, --where, SQL and a case all see the declarations in force', async () => {
  const seen = {
    output: 'It was declined.',
    cost: 0.003,
    steps: [{}, { status: 'error' }, { status: 'ok', effect: 'read' }, { ends: true }, { text: 'It was declined.' }],
  };
  expect((await server.get('/api/traces/shop')).trace).toMatchObject(seen);
  expect((await server.get('/api/entries?ids=shop')).items[0].trace).toMatchObject(seen);
  expect(await run('show', 'shop')).toMatchObject([seen]);
  const where = "$count(tools[tool = 'charge' and status = 'error']) = 1";
  expect(await run('traces', '--where', where)).toMatchObject([{ traceId: 'shop' }]);
  expect(
    await rowsOf(server, "SELECT status FROM steps WHERE trace_id = 'shop' AND kind = 'tool' ORDER BY step"),
  ).toEqual([['error'], ['ok'], ['ok']]);
  expect(await (await fetch(`${server.url}/api/traces/shop/case`)).text()).toContain('no-failure');
});

test("a backtest applies the draft's own declarations", async () => {
  const { sources } = await server.get('/api/rules');
  const draft = RULES.replace('result.code != 0', 'result.code > 9');
  const { report } = await (await server.post('/api/rules/backtest', { draft, replaces: sources[0].path })).json();
  expect(report.changes.cleared).toMatchObject({ count: 1, examples: [{ traceId: 'shop' }] });
});

test('the views say who, where and how much, and NULL for an unknown cost', async () => {
  expect(
    await rowsOf(
      server,
      "SELECT environment, user, models, cost, run_error, scores['accuracy'] FROM traces ORDER BY trace_id",
    ),
  ).toEqual([
    ['', '', ['unlisted'], null, '', null],
    ['prod', 'user-7', ['house-large'], 0.25, '429 Rate limit reached', 0.4],
    ['', '', ['house-small'], 0.003, '', null],
  ]);
  expect(
    await rowsOf(
      server,
      "SELECT agent, step_agent, effect, status, approved, decided_by FROM steps WHERE user = 'user-7' AND kind = 'tool' ORDER BY step",
    ),
  ).toEqual([
    ['sre', 'dba', 'read', 'ok', null, ''],
    ['sre', 'sre', 'write', 'error', true, 'ana'],
    ['sre', 'sre', 'write', 'ok', true, 'ana'],
    ['sre', 'sre', 'write', 'denied', false, 'ben'],
    ['sre', 'sre', 'write', 'waiting', null, ''],
  ]);
  expect(
    await rowsOf(
      server,
      'SELECT model, provider, calls, input_tokens, cached_tokens, output_tokens, cost FROM models ORDER BY model',
    ),
  ).toEqual([
    ['house-large', 'us', 2, 1000, 200, 100, 0.25],
    ['house-small', '', 1, 1000, null, 100, 0.003],
    ['unlisted', '', 1, null, null, null, null],
  ]);
  expect(await rowsOf(server, 'SELECT name, value, number, comment FROM scores ORDER BY name')).toEqual([
    ['accuracy', '0.4', 0.4, 'Missed a pod'],
    ['helpful', 'false', 0, ''],
    ['tone', 'curt', null, ''],
  ]);
});

test("a join's bare `error` is still the call's", async () => {
  const sql = "SELECT error FROM traces JOIN steps USING trace_id WHERE tool = 'delete_pod' AND error != ''";
  expect(await rowsOf(server, sql)).toEqual([['{"success":false}']]);
});

test.each([
  [{ environment: 'prod' }, 'ops'],
  [{ user: 'user-7' }, 'ops'],
  [{ user: "' OR 1 --" }, ''],
  [{ model: 'house-small' }, 'shop'],
  [{ minCost: '0' }, 'ops,shop'],
  [{ minCost: '0.25' }, 'ops'],
  [{ toolStatus: 'waiting' }, 'ops'],
  [{ toolStatus: 'denied', tool: 'list_tables' }, ''],
  [{ subAgent: 'dba' }, 'ops'],
  [{ subAgent: 'sre' }, ''],
  [{ subAgent: 'dba', tool: 'delete_pod' }, ''],
  [{ score: 'tone' }, 'ops'],
  [{ score: 'tone=curt' }, 'ops'],
  [{ score: 'tone!=curt' }, ''],
  [{ score: 'tone != warm' }, 'ops'],
  [{ score: 'helpful!=true' }, 'ops'],
  [{ score: 'accuracy!=0.40' }, ''],
  [{ score: 'tone<1' }, ''],
  [{ score: 'helpful=false' }, 'ops'],
  [{ score: 'helpful=true' }, ''],
  [{ score: 'accuracy <= 0.4' }, 'ops'],
  [{ score: 'accuracy>0.4' }, ''],
  [{ text: 'rate limit' }, 'ops'],
])('the filter %j finds "%s"', async (filter, ids) => {
  const { items } = await server.get(`/api/traces?${new URLSearchParams(filter)}`);
  expect(
    items
      .map(({ traceId }) => traceId)
      .sort()
      .join(),
  ).toBe(ids);
});

test.each(['score=a%3Cx', 'score=%3D1', 'minCost=cheap', 'minCost=-1'])('the filter %s is refused', async (query) => {
  expect((await fetch(`${server.url}/api/traces?${query}`)).status).toBe(400);
});

test('the command line has the same filters, and its summaries the same facts', async () => {
  const flags =
    '--environment prod --user user-7 --model house-large --min-cost 0.1 --score accuracy<0.5 --sub-agent dba';
  expect(await run('traces', ...flags.split(' '))).toMatchObject([
    {
      traceId: 'ops',
      environment: 'prod',
      user: 'user-7',
      models: ['house-large'],
      cost: 0.25,
      error: '429 Rate limit reached',
      scores: { accuracy: 0.4, helpful: false, tone: 'curt' },
    },
  ]);
  expect(await run('regrade', '--tool-status', 'denied', '--min-cost', '0.1')).toMatchObject([{ regraded: 1 }]);
});

test("calls that did not run are no part of a tool's figures", async () => {
  const { tools } = await server.get('/api/overview');
  expect(tools.find(({ tool }) => tool === 'delete_pod')).toMatchObject({ calls: 2, errors: 1, timeouts: 0 });
});
