import { beforeAll, expect, test } from 'vitest';
import { LOOKUP, REFUND, rulesFile, send } from '../../test/refund.js';
import { type ServerProcess, startServer } from '../../test/server.js';
import { turnSpans } from '../../test/spans.js';

let server: ServerProcess;
const failing = Array.from({ length: 7 }, () => turnSpans({ calls: [REFUND] }));
const passing = turnSpans({ conversation: 'c1', calls: [{ ...LOOKUP, result: 'Größe 100%' }] });
const erring = turnSpans({ calls: [LOOKUP, { tool: 'ping', error: 'timed out' }] });

beforeAll(async () => {
  server = await startServer(['--rules', rulesFile()]);
  await send(server, failing.flat());
  await send(server, [...passing, ...erring]);
  await server.settled();
});

test.each(['traces', 'entries'])(
  'pages of /api/%s hold each trace once, though many arrived together',
  async (route) => {
    const ids = [];
    for (let cursor = ''; cursor !== null; ) {
      const { items, next } = await server.get(`/api/${route}?status=FAIL&limit=3${cursor}`);
      ids.push(...items.map((item) => item.traceId ?? item.trace.id));
      cursor = next && `&cursor=${next}`;
    }
    expect(ids.sort()).toEqual(failing.map((spans) => spans[0].traceId).sort());
  },
);

test.each([
  ['status=flagged,pass', 9],
  ['rule=needs-lookup', 7],
  ['tool=query_order', 2],
  ['toolStatus=timeout', 1],
  ['tool=query_order&toolStatus=timeout', 0],
  ['conversation=c1&agent=support', 1],
  ['text=GRÖßE', 1],
  ['text=%25', 1],
  ['since=1h', 9],
  ['until=1h', 0],
])('the filter %s matches %i', async (query, count) => {
  expect(await server.get(`/api/count?${query}`)).toEqual({ count });
});

test.each([
  ['/api/traces?status=failed', 400, /status.*fail/],
  ['/api/traces?since=01/02/2027', 400, /year first/],
  ['/api/traces?cursor=x', 400, /earlier page/],
  ['/api/traces?limit=1001', 400, /1000/],
  ['/api/traces?stauts=fail', 400, /stauts/],
  ['/api/traces/none', 404, /No trace/],
])('%s gets %i and the cause', async (path, status, message) => {
  const reply = await fetch(server.url + path);
  expect([reply.status, (await reply.json()).message]).toEqual([status, expect.stringMatching(message)]);
});

test.each([
  ['{"a":', 400, /not JSON/],
  ['', 400, /outcome/],
  ['['.repeat(100_000) + ']'.repeat(100_000), 400, /deep/],
  [JSON.stringify('x'.repeat(2 ** 20)), 413, /too large/],
])('a bad outcome is refused (%#)', async (body, status, message) => {
  const reply = await server.post(`/api/traces/${passing[0].traceId}/outcome`, body);
  expect([reply.status, (await reply.json()).message]).toEqual([status, expect.stringMatching(message)]);
});

test('an outcome keeps long integers exact, whatever its content type', async () => {
  const path = `/api/traces/${passing[0].traceId}`;
  await server.post(`${path}/outcome`, '{"id":900719925474099312}', { 'content-type': 'text/plain' });
  expect((await server.get(path)).trace.outcome).toEqual({ id: '900719925474099312' });
});

test('/metrics has ingest, backlog, latency, verdicts and rules', async () => {
  const text = await (await fetch(`${server.url}/metrics`)).text();
  expect(text).toContain('tracegrade_otlp_records_total{signal="traces",result="stored"} 19');
  expect(text).toContain('tracegrade_verdicts_total{status="fail",cause="live"} 7');
  expect(text).toContain('tracegrade_rule_results_total{rule="needs-lookup",result="fired"} 7');
  expect(text).toMatch(/^tracegrade_backlog_seconds \d/m);
  expect(text).toMatch(/^tracegrade_verdict_latency_seconds_count [1-9]/m);
});
