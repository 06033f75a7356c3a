import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { tempFolder } from '../../test/cli.js';
import { LOOKUP, REFUND, RULES, rulesFile, send } from '../../test/refund.js';
import { type ServerProcess, startServer } from '../../test/server.js';
import { turnSpans, wireAttributes } from '../../test/spans.js';

const OUTAGE = `  - { id: down, severity: hard, category: tool_outage, forbid: "status = 'timeout'" }\n`;
const start = Date.now() - 10_000;
const failed = turnSpans({
  start,
  conversation: 'chat',
  input: 'Refund A-1001, I am jo@mail.test',
  calls: [REFUND, REFUND],
});
const later = turnSpans({ start: start + 1000, conversation: 'chat', calls: [LOOKUP] });
const outage = turnSpans({ calls: [{ ...LOOKUP, error: 'Request timed out' }] });
const passed = turnSpans({ calls: [LOOKUP, { tool: 'notify', error: 'Refused' }, REFUND] });
passed.at(-1).attributes.push(...wireAttributes({ 'gen_ai.usage.input_tokens': 40, 'gen_ai.usage.output_tokens': 2 }));
const [failedId, laterId, outageId, passedId] = [failed, later, outage, passed].map((spans) => spans[0].traceId);

let server: ServerProcess;
let empty: unknown;
beforeAll(async () => {
  server = await startServer(['--rules', rulesFile(RULES + OUTAGE)]);
  empty = await server.get('/api/overview');
  // The second sending has every trace graded twice.
  for (const _ of [1, 2]) {
    await send(server, [...failed, ...later, ...outage, ...passed]);
    await server.settled();
  }
});

const found = async (query: string) => (await server.get(`/api/search?${query}`)).items.map(({ traceId }) => traceId);
const backtest = async (body: object) => (await server.post('/api/rules/backtest', body)).json();

test('an empty store has figures of zero', () => {
  expect(empty).toMatchObject({ lastReceived: null, totals: { traces: 0, p95Ms: null }, buckets: [], tools: [] });
});

test("each trace counts once, and an outage is not the agent's failure", async () => {
  const { totals, agents, buckets, rules, tools } = await server.get('/api/overview?since=1h');
  expect(totals).toMatchObject({
    traces: 4,
    fail: 2,
    agentFail: 1,
    pass: 2,
    inputTokens: 40,
    outputTokens: 2,
    p95Ms: 35,
  });
  expect(agents).toEqual([{ ...totals, agent: 'support', version: '' }]);
  expect(buckets).toMatchObject([
    {
      ...totals,
      categories: [
        ['other', 1],
        ['tool_outage', 1],
      ],
    },
  ]);
  expect(rules).toEqual([
    { rule: 'down', severity: 'hard', traces: 1 },
    { rule: 'needs-lookup', severity: 'hard', traces: 1 },
  ]);
  expect(tools).toEqual([
    { tool: 'query_order', calls: 3, errors: 0, timeouts: 1, p50Ms: 5, p95Ms: 5 },
    { tool: 'notify', calls: 1, errors: 1, timeouts: 0, p50Ms: 5, p95Ms: 5 },
    { tool: 'refund_apply', calls: 3, errors: 0, timeouts: 0, p50Ms: 5, p95Ms: 5 },
  ]);
});

test('a search finds the traces behind each figure', async () => {
  const { buckets, bucketMs } = await server.get('/api/overview?utcOffset=345');
  expect(await found(`since=${buckets[0].time}&until=${buckets[0].time + bucketMs}`)).toHaveLength(4);
  expect(await found('status=fail&outages=exclude')).toEqual([failedId]);
  expect(await found('tool=query_order&toolStatus=timeout')).toEqual([outageId]);
  expect(await found('sort=duration&limit=1&offset=1')).toEqual([failedId]);
  expect(await server.get('/api/search?sort=tokens&limit=1')).toMatchObject({
    total: 4,
    items: [{ traceId: passedId, tokens: 42 }],
  });
  expect(await server.get('/api/facets')).toMatchObject({
    agent: ['support'],
    version: [],
    rule: ['down', 'needs-lookup'],
  });
});

test('a trace has its spans, each once, and the turns of its conversation', async () => {
  const ids = async (path: string, key: string) =>
    (await server.get(`/api/traces/${path}`)).items.map((item) => item[key]);
  expect((await ids(`${failedId}/spans`, 'spanId')).sort()).toEqual(failed.map(({ spanId }) => spanId).sort());
  expect(await ids(`${laterId}/turns`, 'traceId')).toEqual([failedId, laterId]);
  expect(await ids(`${passedId}/turns`, 'traceId')).toEqual([passedId]);
  for (const part of ['spans', 'turns', 'case']) {
    expect((await fetch(`${server.url}/api/traces/nothing/${part}`)).status).toBe(404);
  }
});

test('a case is de-identified, and borrows the lookup that its trace never made', async () => {
  const reply = await fetch(`${server.url}/api/traces/${failedId}/case`);
  const text = await reply.text();
  expect(reply.headers.get('content-disposition')).toMatch(/^attachment; filename="needs-lookup-\w+\.yaml"$/);
  expect(text).not.toContain('jo@mail.test');
  expect(parse(text).fixtures.map(({ tool }) => tool)).toContain('query_order');
});

test('a backtest says what a draft flags and clears, and writes nothing', async () => {
  const before = await server.get('/api/traces');
  const added = await backtest({ draft: "rules:\n  - { id: quiet, forbid: tool = 'notify' }" });
  expect(added.report).toMatchObject({
    traces: 4,
    changes: { newlyFlagged: { count: 1, examples: [{ traceId: passedId }] } },
  });
  const [{ path }] = (await server.get('/api/rules')).sources;
  const edited = await backtest({ draft: RULES, replaces: path });
  expect(edited.report.changes.cleared).toMatchObject({ count: 1, examples: [{ traceId: outageId }] });
  expect(await server.get('/api/traces')).toEqual(before);
});

test("a draft's problems come with their lines", async () => {
  const { file, problems, report } = await backtest({ draft: "rules:\n  - id: typo\n    forbd: tool = 'x'", limit: 0 });
  expect(problems).toContainEqual(
    expect.objectContaining({ file, line: 3, message: expect.stringContaining('forbid') }),
  );
  expect(report).toBeUndefined();
});

test("a draft cannot read the server's files", async () => {
  const file = `${tempFolder({ 'private.yaml': 'rules:\n  - { id: private-rule, forbid: "true" }' })}/private.yaml`;
  const [present, absent] = [
    await backtest({ draft: `include: [${file}]` }),
    await backtest({ draft: `include: [${file}x]` }),
  ];
  expect(present.problems).toHaveLength(1);
  expect(JSON.stringify(absent).replace(`${file}x`, file)).toBe(JSON.stringify(present));
  expect((await server.post('/api/rules/backtest', { draft: '', replaces: file })).status).toBe(400);
  expect((await backtest({ draft: 'include: [builtin:default]' })).report.rules.length).toBeGreaterThan(10);
});

test('the revision changes with a verdict', async () => {
  const before = await server.get('/api/revision');
  await server.post('/api/regrade', { ids: passedId });
  expect(await server.get('/api/revision')).not.toEqual(before);
});

test('OpenAPI describes the routes of the page, and not its files', async () => {
  const { paths } = await server.get('/api/openapi.json');
  expect(paths['/api/overview'].get.responses[200].content['application/json'].schema.properties).toHaveProperty(
    'totals',
  );
  expect(paths['/api/traces/{id}/review'].post.requestBody).toBeDefined();
  expect(paths['/api/traces/{id}/case'].get.responses[200].content).toHaveProperty(['application/yaml']);
  expect(Object.keys(paths).filter((path) => !path.startsWith('/api/'))).toEqual([]);
});

test('the page is served for its own paths alone, and cannot be framed', async () => {
  for (const path of ['/', '/review', '/traces/run.v2.json', '/traces/a%2Fb', '/traces/a/b']) {
    const { status, headers } = await fetch(server.url + path);
    expect([status, headers.get('content-type')]).toEqual([200, 'text/html; charset=utf-8']);
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'none'; script-src 'self';.*frame-ancestors 'none'$/,
    );
  }
  for (const path of ['/api/nothing', '/v1/nothing', '/assets/nothing.js']) {
    const reply = await fetch(server.url + path);
    expect([reply.status, (await reply.json()).message]).toEqual([404, expect.any(String)]);
  }
});
