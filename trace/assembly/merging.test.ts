import { describe, expect, test } from 'vitest';
import { agent, asks, gives, model, outline, says, span, tool, traceOf, usage, user } from '../fixtures/spans.js';

const root = span(['r', 0, 100]);
const hi = user('hi');
const stepsOf = (...spans) => outline(traceOf(spans).steps);
const callsOf = (...spans) => outline(traceOf(spans).tools);

/** Model spans 10 ms apart, each given everything before it. A part is an output, with the results that follow it. */
function conversation(parent, start, prompt, ...parts) {
  const messages = [...prompt];
  return parts.map(([output, ...results], at) => {
    const call = model([`${parent}${at}<${parent}`, start + at * 10, start + at * 10 + 2], [...messages], output);
    messages.push(output, ...results);
    return call;
  });
}

describe('calls in messages and on spans', () => {
  test('parallel calls keep the order of the request, and share a round', () => {
    const both = [asks(['x', 'a'], ['y', 'b']), gives('y', 2), gives('x', 1)];
    const spans = [tool(['1<r', 3, 4], 'b', { id: 'y' }), tool(['2<r', 5, 9], 'a', { id: 'x' })];
    expect(callsOf(root, ...conversation('r', 0, [hi], both, [says('ok')]), ...spans)).toEqual(['a ok 0', 'b ok 0']);
  });

  test('the only span, without an id, goes to the retry that succeeded, even when the clocks tie', () => {
    const parts = [[asks(['x', 'a']), gives('x', 'Error: busy')], [asks(['y', 'a']), gives('y', 'done')], [says('ok')]];
    const models = conversation('r', 0, [hi], ...parts).map((call) => ({ ...call, startUs: 0, endUs: 0 }));
    const { tools } = traceOf([root, ...models, tool(['s<r', 0, 0], 'a')]);
    expect(tools).toMatchObject([{ status: 'error' }, { status: 'ok', spanId: 's', callId: 'y' }]);
  });

  test('an id that repeats is a new call each time', () => {
    const parts = [1, 2, 3].map((n) => [asks(['x', 'a', { n }]), gives('x', n)]);
    const spans = [1, 3].map((n) =>
      tool([`s${n}<r`, n * 10 - 7, n * 10 - 5], 'a', { id: 'x', args: { n }, result: n }),
    );
    const { tools } = traceOf([root, ...conversation('r', 0, [hi], ...parts, [says('ok')]), ...spans]);
    expect(tools.map(({ result, spanId }) => [result, spanId])).toEqual([
      [1, 's1'],
      [2, 'r1'],
      [3, 's3'],
    ]);
  });

  test('a framework that retries under one id makes a second step', () => {
    const models = conversation('r', 0, [hi], [asks(['x', 'a']), gives('x', 'done')], [says('ok')]);
    const spans = [tool(['1<r', 3, 4], 'a', { id: 'x', error: 'busy' }), tool(['2<r', 5, 6], 'a', { id: 'x' })];
    expect(stepsOf(root, ...models, ...spans)).toEqual(['user: hi', 'a error 0', 'a ok 1', 'assistant: ok']);
  });

  test('parallel spans without ids are told apart by their arguments, even when those lost their names', () => {
    const both = [asks([null, 'a', { id: 'A' }], [null, 'a', { id: 'B' }])];
    const spans = [tool(['1<r', 3, 4], 'a', { args: 'B', error: 'no' }), tool(['2<r', 3, 5], 'a', { args: 'A' })];
    expect(traceOf([root, ...conversation('r', 0, [hi], both), ...spans]).tools).toMatchObject([
      { args: { id: 'A' }, status: 'ok' },
      { args: { id: 'B' }, status: 'error' },
    ]);
  });

  test('a prompt that repeats a call under another id adds no step', () => {
    const first = model(['1<r', 0, 2], [hi], asks(['call_1', 'a']));
    const second = model(['2<r', 9, 10], [hi, asks(['fc_1', 'a']), gives('call_1', 5)], says('ok'));
    expect(traceOf([root, first, second]).tools).toMatchObject([{ callId: 'call_1', result: 5 }]);
  });

  test.each([
    ['keeps only its end', [asks(['x', 'a']), gives('x', 5)]],
    ['is kept by the provider', [gives('x', 5)]],
    ['ends with a reminder', [user('summary'), asks(['x', 'a']), gives('x', 5), user('be brief')]],
  ])('a result is found in a prompt that %s', (_how, prompt) => {
    const trace = traceOf([
      root,
      model(['1<r', 0, 2], [hi], asks(['x', 'a'])),
      model(['2<r', 9, 10], prompt, says('ok')),
    ]);
    expect(trace).toMatchObject({ input: 'hi', output: 'ok', tools: [{ result: 5, status: 'ok' }] });
  });

  test('messages order the steps when the clocks run backwards', () => {
    const parts = [[asks(['x', 'a']), gives('x', 1)], [asks(['y', 'b']), gives('y', 2)], [says('ok')]];
    const spans = [...conversation('r', 0, [hi], ...parts), tool(['1<r', 3, 4], 'a', { id: 'x' })];
    const backwards = spans.map((one) => ({ ...one, startUs: 90_000 - one.startUs, endUs: 91_000 - one.startUs }));
    expect(stepsOf(root, ...backwards)).toEqual(['user: hi', 'a ok 0', 'b ok 1', 'assistant: ok']);
  });

  test('two libraries that record one call give one step and one count', () => {
    const first = model(['1<r', 0, 4], [hi], asks(['x', 'a']), usage(10, 1));
    const twin = { ...model(['2<r', 1, 3], [hi], asks([null, 'a']), usage(10, 1)), scope: 'other' };
    const spans = [tool(['3<r', 5, 9], 'a', { id: 'x' }), tool(['4<3', 6, 8], 'a')];
    const trace = traceOf([root, first, twin, ...spans]);
    expect(trace).toMatchObject({ tools: [{ callId: 'x' }], tokens: { input: 10, output: 1 } });
  });

  test('attempts inside one tool span are retries, and a call with other arguments is a call of its own', () => {
    const outer = tool(['o<r', 1, 20], 'a');
    const attempts = [tool(['1<o', 2, 4], 'a', { error: 'busy' }), tool(['2<o', 6, 8], 'a')];
    expect(callsOf(root, outer, ...attempts)).toEqual(['a error 0', 'a ok 1']);
    expect(callsOf(root, outer, tool(['1<o', 2, 4], 'a', { args: { deeper: true } }))).toEqual(['a ok 0', 'a ok 1']);
  });
});

describe('turns and threads', () => {
  test('earlier turns in the prompt are history', () => {
    const trace = traceOf([
      root,
      model(['1<r', 0, 2], [user('a'), asks(['x', 'f']), gives('x', 1), says('b'), hi], says('ok')),
    ]);
    expect(outline(trace.history)).toEqual(['user: a', 'f ok', 'assistant: b']);
    expect(trace.history.map(({ index }) => index)).toEqual([-3, -2, -1]);
    expect(trace).toMatchObject({ input: 'hi', tools: [], gaps: [] });
  });

  test('a run that resumes owns the calls that it has spans for', () => {
    const prompt = [hi, asks(['x', 'a']), gives('x', 1), asks(['y', 'b']), gives('y', 2)];
    const trace = traceOf([root, tool(['1<r', 1, 2], 'b', { id: 'y' }), model(['2<r', 3, 4], prompt, says('ok'))]);
    expect([outline(trace.history), outline(trace.steps)]).toEqual([
      ['user: hi', 'a ok'],
      ['b ok 0', 'assistant: ok'],
    ]);
  });

  test('a whole conversation in one trace has each message once', () => {
    const models = conversation('r', 0, [hi], [says('sure?'), user('yes')], [says('sure?'), user('yes')], [says('ok')]);
    expect(stepsOf(root, ...models).join('|')).toBe(
      'user: hi|assistant: sure?|user: yes|assistant: sure?|user: yes|assistant: ok',
    );
  });

  test.each([
    ['under its tool span', 's', [tool(['s<r', 3, 45], 'ask', { id: 'x' })]],
    ['with no span around it', 's', [span(['s<r', 3, 45])]],
  ])("a sub-agent %s adds its calls, and not its words, though it uses its caller's ids", (_where, parent, around) => {
    const sub = conversation(parent, 4, [user('find it')], [asks(['x', 'find']), gives('x', 1)], [says('found')]);
    const first = model(['1<r', 0, 2], [hi], asks(['x', 'ask']));
    const last = model(['2<r', 50, 52], [hi, asks(['x', 'ask']), gives('x', 'found')], says('ok'));
    expect(stepsOf(root, first, last, ...around, ...sub)).toEqual([
      'user: hi',
      'ask ok 0',
      'find ok 1',
      'assistant: ok',
    ]);
  });

  test("a classifier's prompt is not the user's request", () => {
    const classifier = model(['c<r', 0, 1], [user('Is this safe: hi')], says('safe'));
    const main = conversation('r', 2, [hi], [asks(['x', 'a']), gives('x', 1)], [says('ok')]);
    expect(stepsOf(root, classifier, ...main)).toEqual(['user: hi', 'a ok 0', 'assistant: ok']);
  });

  test('an agent with no model spans is read from its own messages', () => {
    const output = [
      says('looking'),
      asks(['x', 'a']),
      gives('x', 1),
      asks(['y', 'b']),
      gives('y', 'Error: no'),
      says('ok'),
    ];
    const spans = [agent(['r', 0, 9], 'hi', undefined, { 'gen_ai.output.messages': output }), tool(['1<r', 1, 2], 'a')];
    expect(stepsOf(...spans)).toEqual(['user: hi', 'assistant: looking', 'a ok 0', 'b error 1', 'assistant: ok']);
  });
});

describe('rounds from clocks', () => {
  test.each([
    ['overlap', [1, 9], [2, 5], [0, 0]],
    ['seem to overlap by less than a millisecond', [1, 2.9], [2, 5], [0, 1]],
    ['overlap a little on an exact clock', [1.1, 1.4], [1.2, 1.5], [0, 0]],
    ['start in one millisecond and are quick', [1, 1.3], [1, 1.4], [0, 1]],
  ])('spans that %s', (_how, a, b, rounds) => {
    const spans = [tool(['2<r', ...a], 'a'), tool(['1<r', ...b], 'b')];
    expect(callsOf(root, ...spans)).toEqual([`a ok ${rounds[0]}`, `b ok ${rounds[1]}`]);
  });

  test('a counter in the ids orders quick calls of one millisecond', () => {
    const spans = [tool(['2<r', 1, 1.6], 'a', { id: 'call_9' }), tool(['1<r', 1, 1.1], 'b', { id: 'call_10' })];
    expect(callsOf(root, ...spans)).toEqual(['a ok 0', 'b ok 1']);
  });
});

describe('tokens', () => {
  const tokensOf = (...spans) => traceOf(spans).tokens;
  const withTotal = agent(['r', 0, 9], 'hi', 'ok', usage(30, 3));
  const first = model(['1<r', 1, 2], undefined, undefined, usage(10, 1));

  test('on an agent and on its model spans are counted once', () => {
    const second = model(['2<r', 3, 6], undefined, undefined, usage(20, 2));
    const inner = model(['3<2', 4, 5], undefined, undefined, usage('20', 2));
    expect(tokensOf(withTotal, first, second, inner)).toEqual({ input: 30, output: 3 });
  });

  test('of a sub-agent inside a tool add to those of its caller', () => {
    const sub = agent(['s<t', 2, 3], 'q', 'a', usage(5, 5));
    expect(tokensOf(withTotal, tool(['t<r', 1, 4], 'ask'), sub)).toEqual({ input: 35, output: 8 });
  });

  test('that are null are unknown, not 0', () => {
    const unknown = model(['2<r', 3, 6], undefined, undefined, usage(null, 2));
    expect(tokensOf(root, first, unknown)).toBeUndefined();
    expect(tokensOf(withTotal, first, unknown)).toEqual({ input: 30, output: 3 });
  });
});
