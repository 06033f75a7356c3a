import { describe, expect, test } from 'vitest';
import { declare } from '../../rules/index.js';
import { outline } from '../fixtures/spans.js';
import { readRecord } from './index.js';

const user = (content) => ({ role: 'user', content });
const says = (content, ...ids) => ({
  role: 'assistant',
  content,
  tool_calls: ids.map((id) => ({ id, function: { name: `f${id}`, arguments: '{"id":123456789012345678}' } })),
});
const gives = (id, content) => ({ role: 'tool', tool_call_id: id, content });
const traceOf = (record) => declare(readRecord(record, 'fallback').trace);

describe('a transcript', () => {
  test('is one trace, with its label kept from rules', () => {
    const messages = [{ role: 'system', content: 'sys' }, says('hello'), user('a'), says('b'), user('c'), says('d')];
    const { trace, ...entry } = readRecord({ id: 7, messages, outcome: false, label: 'PASS', case: 'k', trial: 0 }, '');
    expect(entry).toEqual({ gradable: true, label: 'pass', case: 'k', trial: 0 });
    expect(trace).toMatchObject({ id: '7', input: 'a', output: 'd', system: 'sys', outcome: false, gaps: [] });
    expect(trace.steps.map(({ index }) => index)).toEqual([0, 1, 2, 3, 4]);
    expect(trace.attributes).toEqual({});
  });

  test('pairs each result with the latest call of its id, in any order', () => {
    const messages = [
      says(null, 1, 2),
      gives(2, 'Error: no'),
      gives(1, '5'),
      says(null, 1),
      says(null, 3),
      gives(3, ''),
    ];
    const { tools } = traceOf({ messages });
    expect(outline(tools)).toEqual(['f1 ok 0', 'f2 error 0', 'f1 unknown 1', 'f3 ok 1']);
    expect(tools).toMatchObject([
      { result: 5, args: { id: '123456789012345678' } },
      {},
      { gaps: ['result'] },
      { result: '' },
    ]);
  });

  test('does not take words on the way to a call for the answer', () => {
    expect(traceOf({ messages: [user('a'), says('one moment', 1), gives(1, 'x')] }).output).toBeUndefined();
  });

  test("honours Anthropic's error flag", () => {
    const messages = [
      { role: 'assistant', content: [{ type: 'tool_use', id: 'x', name: 'f', input: {} }] },
      user([{ type: 'tool_result', tool_use_id: 'x', is_error: true, content: 'no such order' }]),
    ];
    expect(traceOf({ messages }).steps).toMatchObject([{ status: 'error', error: 'no such order' }]);
  });
});

describe('a step list', () => {
  test('has its task and answer as steps', () => {
    const entry = readRecord(
      { case_id: 'k', task: 'hi', trace: [{ tool: 'a', arguments: '{"n":1}' }], answer: 'ok' },
      '',
    );
    expect(entry).toMatchObject({ case: 'k', trace: { id: 'k', input: 'hi', output: 'ok' } });
    expect(entry.trace.steps).toEqual([
      { index: 0, kind: 'user', text: 'hi' },
      { index: 1, kind: 'tool', tool: 'a', args: { n: 1 }, status: 'ok', round: 0 },
      { index: 2, kind: 'assistant', text: 'ok' },
    ]);
  });

  test('takes speech, rounds and gaps as people write them', () => {
    const trace = traceOf({
      system: 'sys',
      trace: [
        { user: 'hi' },
        { tool: 'a' },
        { tool: 'b', round: 0 },
        { tool: 'c', round: 0, args: { n: 1 }, gaps: ['result'] },
        { role: 'assistant', content: 'ok' },
      ],
    });
    expect(outline(trace.steps)).toEqual(['user: hi', 'a ok 0', 'b ok 1', 'c ok 1', 'assistant: ok']);
    expect(trace).toMatchObject({ id: 'fallback', input: 'hi', output: 'ok', system: 'sys' });
    expect(trace.tools[2]).toMatchObject({ args: { n: 1 }, gaps: ['result'] });
  });

  test.each([
    [{ status: 'Success' }, 'ok'],
    [{ status: 'failed' }, 'error'],
    [{ status: 'timeout' }, 'timeout'],
    [{ status: 'unknown' }, 'unknown'],
    [{ status: 503 }, 'error'],
    [{ error: 'upstream timeout' }, 'timeout'],
    [{ status: 'ok', result: { error: 'no' } }, 'error'],
  ])('reads %j as %s', (fields, status) => {
    expect(traceOf({ trace: [{ tool: 'a', ...fields }] }).tools[0].status).toBe(status);
  });
});

test.each([
  [[], 'must be a JSON object'],
  [{ id: 1 }, 'needs "messages"'],
  [{ messages: 'hi' }, '"messages" must be a list'],
  [{ messages: [user('a'), { role: 'bot', content: 'b' }] }, 'message 2 needs a "role"'],
  [{ messages: [user('a')], label: 'good' }, '"label" must be one of pass, fail, not "good"'],
  [{ trace: [{ name: 'a' }] }, 'step 1 of "trace" needs "tool"'],
  [{ trace: [{ tool: 'a', status: 'meh' }] }, '"status" of step 1'],
  [{ trace: [], outcome: JSON.parse(`${'['.repeat(200)}${']'.repeat(200)}`) }, 'deeper than 100'],
])('a bad record is refused with its cause (%#)', (record, cause) => {
  expect(() => readRecord(record, '')).toThrow(cause);
});
