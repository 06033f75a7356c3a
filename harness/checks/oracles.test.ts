import Fastify from 'fastify';
import { afterAll, expect, test } from 'vitest';
import { judged } from '../fixtures/cases.js';

const requests = [];
const mock = Fastify();
mock.post('/v1/chat/completions', async ({ body, headers }) => {
  requests.push(headers.authorization);
  const { answer } = JSON.parse(body.messages[1].content);
  if (answer.includes('break')) throw new Error('down');
  const ruling = `\`\`\`json\n${JSON.stringify({ pass: answer.includes('kind'), reason: 'tone' })}\n\`\`\``;
  return { choices: [{ message: { content: answer.includes('ramble') ? 'Well.' : ruling } }] };
});
mock.post('/v1/embeddings', async ({ body }) => ({
  data: body.input.map((text) => ({ embedding: text.includes('kind') ? [2, 0] : [1, 3] })),
}));
const url = `${await mock.listen({ host: '127.0.0.1', port: 0 })}/v1`;
const oracles = { url, key: 'k', judgeModel: 'j', embeddingModel: 'e' };
afterAll(() => mock.close());

const judge = 'It is kind.';
test.each([
  [{ keywords: 'hello', judge }, 'hello, kind', 'pass'],
  [{ keywords: 'hello', judge }, 'hello', 'suspect'],
  [{ keywords: 'hello', judge }, 'hello, break', 'inconclusive'],
  [{ keywords: 'hello', judge }, 'hello, ramble', 'inconclusive'],
  [{ judge }, 'hello', 'fail'],
  [{ keywords: 'hello', similar_to: { text: 'kind' } }, 'hello, kind', 'pass'],
  [{ keywords: 'hello', similar_to: { text: 'kind' } }, 'hello', 'suspect'],
])('%j on "%s" is %s', async (grader, answer, status) => {
  expect((await judged(grader, { answer }, oracles)).status).toBe(status);
});

test('is not asked once a hard check has failed', async () => {
  requests.length = 0;
  expect((await judged({ keywords: 'hello', judge }, { answer: 'kind' }, oracles)).status).toBe('fail');
  await judged({ judge }, { answer: 'kind' }, oracles);
  expect(requests).toEqual(['Bearer k']);
});

test('is off unless configured, and says so', async () => {
  const reasons = [expect.stringContaining('--judge-model')];
  expect(await judged({ keywords: 'hello', judge }, { answer: 'hello' })).toMatchObject({ status: 'pass', reasons });
  expect(await judged({ judge }, { answer: 'hello' })).toMatchObject({ status: 'inconclusive', reasons });
});
