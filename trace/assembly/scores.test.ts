import { expect, test } from 'vitest';
import { agent, model, says, span, traceOf, user } from '../fixtures/spans.js';

const name = 'gen_ai.evaluation.result';
const result = (of, fields) =>
  Object.fromEntries(
    Object.entries({ name: of, ...fields }).map(([key, value]) => [`gen_ai.evaluation.${key}`, value]),
  );
const log = (timeUs, attributes, spanId?) => {
  return { type: 'log', traceId: 't', spanId, name, timeUs, sequence: 0, body: null, attributes, resource: {} };
};

test('the latest score of each name stands, from a log record, a span event or a post', () => {
  const events = [{ name, timeUs: 1, attributes: result('tone', { 'score.label': 'calm' }) }];
  const evidence = [
    { ...agent(['r', 0, 9], 'hi', 'hello'), events },
    log(2, result('quality', { 'score.value': 0, 'score.label': 'fail', explanation: 'Curt.' }), 'elsewhere'),
    log(3, result('thumbs', { 'score.value': 1 })),
    log(4, { ...result('quality', {}), 'error.type': 'timeout' }),
    { type: 'score', traceId: 't', timeUs: 5, name: 'thumbs', value: 'down', comment: 'Wrong order.' },
  ];
  const scores = {
    tone: { value: 'calm' },
    quality: { value: 0, label: 'fail', comment: 'Curt.' },
    thumbs: { value: 'down', comment: 'Wrong order.' },
  };
  for (const order of [evidence, evidence.toReversed()]) expect(traceOf(order)).toMatchObject({ scores, gaps: [] });
});

test("a score takes nothing from the messages in its span's events", () => {
  const events = [{ name: 'gen_ai.user.message', timeUs: 0, attributes: { content: 'hi' } }];
  const chat = span(['m', 0, 9], { 'gen_ai.operation.name': 'chat' }, { events });
  expect(traceOf([chat, log(1, result('quality', { 'score.value': 1 }), 'm')]).input).toBe('hi');
});

test.each([
  ['<think>\nRefund issued.\n</think>\nWhich card?', 'Which card?'],
  ['Refund issued, I could say.</think>\n\nWhich card?', 'Which card?'],
  ['<thinking>a</thinking> Which card?', 'Which card?'],
  ['Models write `<think>` and `</think>` tags.', 'Models write `<think>` and `</think>` tags.'],
])('the answer in %j is %j', (text, answer) => {
  const trace = traceOf([model(['m', 0, 9], [user('hi')], says(text))]);
  expect([trace.output, trace.steps.at(-1).text]).toEqual([answer, answer]);
});
