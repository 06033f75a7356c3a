import { beforeAll, expect, test } from 'vitest';
import { importRecords } from '../../test/ops-record.js';
import { gradedEntry, LOOKUP, rowsOf, rulesFile, send } from '../../test/refund.js';
import { type ServerProcess, startServer } from '../../test/server.js';
import { evaluationRequest, otlpRequest, turnSpans } from '../../test/spans.js';

const RULES = 'rules: [{ id: liked, severity: hard, when: $exists(scores.stars), assert: scores.stars.value > 2 }]';
let server: ServerProcess;

const post = (id: string, score: unknown, to = server) => to.post(`/api/traces/${id}/scores`, score);

beforeAll(async () => {
  server = await startServer(['--rules', rulesFile(RULES), '--idle', '600']);
});

test('a score replaces that of its name only, and the trace is graded again', async () => {
  const spans = turnSpans({ calls: [LOOKUP] });
  const { traceId } = spans[0];
  await send(server, spans);
  await post(traceId, { name: 'stars', value: 1, comment: 'Rude' });
  await post(traceId, { name: 'tone', value: 'curt', comment: null });
  expect((await gradedEntry(server, spans)).verdict.status).toBe('fail');

  expect(await (await post(traceId.toUpperCase(), { name: 'stars', value: 5 })).json()).toEqual({ traceId });
  const { trace, verdict } = await gradedEntry(server, spans);
  expect([trace.scores, verdict.status]).toEqual([{ stars: { value: 5 }, tone: { value: 'curt' } }, 'pass']);
});

test('a posted label is kept, and found by the filter', async () => {
  const spans = turnSpans({ calls: [LOOKUP] });
  const { traceId } = spans[0];
  await send(server, spans);
  await post(traceId, { name: 'mood', value: 1, label: 'glad' });
  expect((await gradedEntry(server, spans)).trace.scores).toEqual({ mood: { value: 1, label: 'glad' } });
  const found = async (score: string) => (await server.get(`/api/traces?${new URLSearchParams({ score })}`)).items;
  expect([await found('mood=glad'), await found('mood!=glad')]).toMatchObject([[{ traceId }], []]);
});

test('a score may come before its trace, and is no trace by itself', async () => {
  const spans = turnSpans({ calls: [LOOKUP] });
  const before = await server.settled();
  await post(spans[0].traceId, { name: 'early', value: 0 });
  expect(await server.settled()).toEqual(before);
  expect(await rowsOf(server, "SELECT value FROM scores WHERE name = 'early'")).toEqual([]);
  await send(server, spans);
  expect((await gradedEntry(server, spans)).trace.scores).toEqual({ early: { value: 0 } });
});

test("a post replaces an evaluation that was stored before it, though the evaluator's clock runs ahead", async () => {
  const spans = turnSpans({ calls: [LOOKUP] });
  await send(server, spans);
  await server.post('/v1/logs', evaluationRequest(spans[1], 'stars', 1, Date.now() + 3_600_000));
  expect((await gradedEntry(server, spans)).verdict.status).toBe('fail');
  await post(spans[0].traceId, { name: 'stars', value: 4 });
  expect((await gradedEntry(server, spans)).trace.scores).toEqual({ stars: { value: 4 } });
});

test('an imported record takes posts and evaluations, and keeps its own scores', async () => {
  const spans = turnSpans({ calls: [] });
  const { traceId: id } = spans[0];
  await importRecords(server, [{ id, task: 'Hello', trace: [], answer: 'Hi.', scores: { stars: 5, own: true } }]);
  await post(id, { name: 'stars', value: 1 });
  await server.post('/v1/logs', evaluationRequest(spans[0], 'accuracy', 3));
  const { trace, verdict } = await gradedEntry(server, spans);
  expect(trace.scores).toEqual({ stars: { value: 1 }, own: { value: true }, accuracy: { value: 3 } });
  expect([trace.gaps, verdict.status]).toEqual([[], 'fail']);
});

test('neither a score nor an outcome makes an abandoned run a running one', async () => {
  const rootless = turnSpans({ calls: [LOOKUP] }).slice(0, -1);
  const { traceId } = rootless[0];
  await importRecords(server, [otlpRequest(rootless)]);
  await post(traceId, { name: 'stars', value: 3 });
  await server.post('/v1/logs', evaluationRequest(rootless[0], 'accuracy', 3));
  await server.post(`/api/traces/${traceId}/outcome`, { done: true });
  expect((await server.get(`/api/traces/${traceId}`)).trace.unfinished).toBe('abandoned');
});

test('nor does a score restart the wait for a live run', async () => {
  const brief = await startServer(['--idle', '1']);
  const rootless = turnSpans({ calls: [LOOKUP] }).slice(0, -1);
  const state = async () => (await brief.get(`/api/traces/${rootless[0].traceId}`)).trace.unfinished;
  await send(brief, rootless);
  await expect.poll(state, { timeout: 50_000, interval: 500 }).toBe('abandoned');
  await post(rootless[0].traceId, { name: 'stars', value: 3 }, brief);
  expect(await state()).toBe('abandoned');
});

test('a secret in a comment is masked', async () => {
  const spans = turnSpans({ calls: [] });
  await send(server, spans);
  await post(spans[0].traceId, { name: 'leak', value: true, comment: `It said sk-proj-${'Ab3dEf6hIj9k'.repeat(4)}` });
  const { comment } = (await gradedEntry(server, spans)).trace.scores.leak;
  expect(comment).toMatch(/^It said /);
  expect(comment).not.toContain('Ab3dEf6hIj9k');
});

test.each([
  [{ name: 'stars' }, 400, /give a value/],
  [{ name: 'stars', value: null }, 400, /give a value/],
  [{ name: '', value: 1 }, 400, /name/],
  [{ name: 'stars', value: 1, coment: 'x' }, 400, /coment/],
  [{ name: 'stars', value: 'x'.repeat(2 ** 20) }, 413, /too large/],
])('a bad score is refused (%#)', async (score, status, message) => {
  const reply = await post('any', score);
  expect([reply.status, (await reply.json()).message]).toEqual([status, expect.stringMatching(message)]);
});
