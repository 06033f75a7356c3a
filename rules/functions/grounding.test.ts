import { describe, expect, it } from 'vitest';
import { callAt, fails, historyOf, ok, says, traceOf, UNKNOWN, user } from './fixtures/traces.js';

describe('$ungrounded', () => {
  it('cannot tell where a masked value came from', () => {
    const trace = traceOf([user("It's hunter22."), ok('login')]);
    expect(callAt(trace, 1, 'ungrounded', 'masked-password-abcdefghijklmn')).toBe(UNKNOWN);
  });

  const isGrounded = (value: unknown, source: string) =>
    (callAt(traceOf([user(source), says('')]), -1, 'ungrounded', value) as unknown[]).length === 0;

  it.each([
    ['A-1001', 'refund a1001 please'],
    ['#W123456', 'order W123456'],
    ['A-1001', '请退款订单Ａ－１００１谢谢'],
    ['张三', '我叫张三，请帮我订票'],
    ['New York', 'to new\nyork'],
    [59.9, 'it cost $59.90.'],
    ['$1,200', 'amount: 1200'],
    [12000, '预算1.2万元'],
    [200, 'ids 100,200'],
    ['2025-01-03', 'on January 3rd'],
    ['2025-01-03', '2025年1月3日出发'],
    ['May 3', 'date: 2025-05-03T10:00:00Z'],
    ['5551234567', 'call (555) 123-4567'],
    ['https://www.shop.example/help/', 'see shop.example/help.'],
    ['https://shop.example', 'see https://shop.example/help'],
    ['Li@shop.example', '邮箱是li@shop.example。'],
  ])('finds %j in %j', (value, source) => expect(isGrounded(value, source)).toBe(true));

  it.each([
    ['A-100', 'order A-1001'],
    ['A-1001', 'order BA-1001'],
    [59, 'it cost 59.90'],
    [9, 'it cost 59.9'],
    ['张四', '我叫张三，四点到'],
    ['2024-01-03', 'on 2025-01-03'],
    ['https://shop.example/refund', 'https://shop.example/refund-policy'],
    ['https://shop.example/help/refund', 'https://shop.example/help'],
    ['bob@shop.example', 'jim.bob@shop.example'],
  ])('does not find %j in %j', (value, source) => expect(isGrounded(value, source)).toBe(false));

  it('trusts the user, the system prompt, successful results and earlier turns, and only before the step', () => {
    const trace = traceOf(
      [
        user('U-111'),
        ok('get', { id: 'ARG-222' }, { 'KEY-333': 'line\nR-444' }),
        fails('get', {}, 'Error: E-555'),
        says('S-666'),
        { ...ok('get', {}, 'P-777'), round: 3 },
        { ...ok('put'), round: 3 },
        user('L-888'),
      ],
      { system: 'SYS-999', history: historyOf([ok('get', {}, 'H-000')]) },
    );
    const values = ['U-111', 'ARG-222', 'KEY-333', 'R-444', 'E-555', 'S-666', 'P-777', 'L-888', 'SYS-999', 'H-000'];
    expect(callAt(trace, 5, 'ungrounded', values)).toEqual(['ARG-222', 'E-555', 'S-666', 'P-777', 'L-888']);
  });

  it('gives the same answers once it has switched to its index', () => {
    const lookups = Array.from({ length: 200 }, (_, n) => ok('get', {}, { id: `A-${1000 + n}` }));
    const trace = traceOf([user('go'), ...lookups]);
    for (let n = 1; n < 200; n++) {
      expect(callAt(trace, n + 1, 'ungrounded', [`A-${999 + n}`, `A-${1000 + n}`])).toEqual([`A-${1000 + n}`]);
    }
  });

  it('is unknown only when a missing source could hold the value', () => {
    const trace = traceOf([user('A-1001'), ok('a'), { ...ok('b'), gaps: ['result'] }, says('')]);
    expect(callAt(trace, -1, 'ungrounded', 'A-1001')).toEqual([]);
    expect(callAt(trace, -1, 'ungrounded', 'B-2002')).toBe(UNKNOWN);
    expect(callAt(trace, 1, 'ungrounded', 'B-2002')).toEqual(['B-2002']);
    for (const lack of [
      { gaps: ['steps' as const] },
      { gaps: ['input' as const] },
      { historyIncomplete: true as const },
    ]) {
      expect(callAt(traceOf([user('hi'), says('')], lack), -1, 'ungrounded', 'B-2002')).toBe(UNKNOWN);
    }
  });
});

describe('$invented', () => {
  it('also accepts errors, earlier answers and a tool’s choices, but not its examples', () => {
    const trace = traceOf([user('hi'), fails('get', {}, 'Error: see E-555'), says('S-666'), says('')], {
      history: historyOf([says('H-111')]),
      toolDefinitions: [{ name: 'get', parameters: { enum: ['C-222'], description: 'such as X-333' } }],
    });
    expect(callAt(trace, -1, 'invented', ['E-555', 'S-666', 'H-111', 'C-222', 'X-333'])).toEqual(['S-666', 'X-333']);
  });
  it('is unknown when the request was not recorded', () =>
    expect(callAt(traceOf([ok('get')]), 0, 'invented', 'A-1001')).toBe(UNKNOWN));
});

describe('$unspoken', () => {
  it('can ask for one side, and takes a value whole and as text', () => {
    const trace = traceOf([user('Refund a-1001.'), says('Or B-2002?'), ok('refund')]);
    const values = ['A-1001', 'B-2002', 'A-100', 'A-1.*'];
    expect(callAt(trace, 2, 'unspoken', values, 'user')).toEqual(values.slice(1));
  });

  it('accepts what either side said, and no result', () => {
    const trace = traceOf([user('Change R-100.'), ok('quote', {}, { fee: 30 }), says('That is $1,200.'), ok('pay')]);
    expect(callAt(trace, -1, 'unspoken', ['R-100', 30, 1200])).toEqual([30]);
  });
});

describe('$lastCall', () => {
  it('gives the newest earlier success with that argument', () => {
    const trace = traceOf([
      ok('set', { id: 1 }),
      ok('set', { id: '1' }),
      ok('set', { id: 2 }),
      fails('set', { id: 1 }),
      ok('get'),
    ]);
    expect(callAt(trace, -1, 'lastCall', 'set', 'id', 1)).toMatchObject({ index: 1 });
    expect(callAt(trace, 0, 'lastCall', 'set', 'id', 1)).toBeUndefined();
  });
  it('is unknown when a newer call lacks its arguments', () => {
    const trace = traceOf([ok('set', { id: 1 }), { ...ok('set'), gaps: ['args'] }, ok('get')]);
    expect(callAt(trace, -1, 'lastCall', 'set', 'id', 1)).toBe(UNKNOWN);
  });
});

describe('$latest', () => {
  const trace = traceOf(
    [
      ok('list', {}, { orders: [{ id: 1001, state: 'new' }] }),
      ok('get', {}, { lines: [{ id: 1001 }], id: 1001, state: 'paid' }),
      { ...fails('get'), result: { id: 1001, state: 'broken' } },
      ok('note', {}, { id: 1001 }),
      ok('get', {}, { id: 1001, state: 'sent' }),
    ],
    { history: historyOf([ok('get', {}, { id: 7, state: 'old' })]) },
  );
  it('gives the newest earlier object, at any depth', () => {
    expect(callAt(trace, 0, 'latest', 'id', 1001)).toBeUndefined();
    expect(callAt(trace, 1, 'latest', 'id', '1001')).toMatchObject({ state: 'new' });
    expect(callAt(trace, 3, 'latest', 'id', 1001)).toMatchObject({ state: 'paid' });
    expect(callAt(trace, 0, 'latest', 'id', 7)).toMatchObject({ state: 'old' });
  });
  it('can ask for any value, or for a second field', () => {
    expect(callAt(trace, 4, 'latest', 'state')).toMatchObject({ state: 'paid' });
    expect(callAt(trace, 4, 'latest', 'id', 1001, 'state')).toMatchObject({ state: 'paid' });
  });
  it('gives nothing for a missing value or an inherited key', () => {
    expect(callAt(trace, 4, 'latest', 'id', undefined)).toBeUndefined();
    expect(callAt(trace, 4, 'latest', 'constructor')).toBeUndefined();
  });
  it('is unknown when a newer result about the value is missing', () => {
    const gapped = traceOf([ok('get', {}, { id: 1 }), { ...ok('get', { id: 1 }), gaps: ['result'] }, ok('put')]);
    expect(callAt(gapped, -1, 'latest', 'id', 1)).toBe(UNKNOWN);
  });
});
