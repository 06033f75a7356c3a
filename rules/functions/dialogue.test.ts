import { describe, expect, it } from 'vitest';
import { callAt, historyOf, ok, says, traceOf, UNKNOWN, user } from './fixtures/traces.js';

describe('$confirmed', () => {
  const confirms = (reply: string) =>
    callAt(traceOf([user('yes'), says('Shall I?'), user(reply), ok('book')]), -1, 'confirmed');
  it.each([
    'Yes',
    'Sure, thanks!',
    'No insurance. Please go ahead.',
    "Let's go with the second one.",
    'Yes, and can you add a bag?',
    '好的，请帮我办理',
    '确认',
    '没问题',
    '是',
  ])('takes %j for a yes', (reply) => expect(confirms(reply)).toBe(true));
  it.each([
    'No',
    "Don't proceed.",
    'I am not sure',
    'Can you confirm the price first?',
    "Yes, but don't do it yet",
    'My user id is yes_man_12',
    'Cancel my order',
    '不可以',
    '可以退吗？',
    '好的，先别下单',
  ])('takes %j for no yes', (reply) => expect(confirms(reply)).toBe(false));
});

describe('$said and $lastSaid', () => {
  const trace = traceOf([user('hello'), ok('a'), says('Why?'), user('I am sick'), ok('b')], {
    history: historyOf([user('a storm')]),
  });
  it('read only what came before the step, earlier turns included', () => {
    expect([4, 1].map((place) => callAt(trace, place, 'said', 'user', 'sick'))).toEqual([true, false]);
    expect(callAt(trace, 1, 'said', 'user', /storm/)).toBe(true);
    expect(callAt(trace, 4, 'said', 'assistant', 'sick')).toBe(false);
    expect(callAt(trace, 4, 'lastSaid', 'user', 'hello|storm')).toBe('hello');
    expect(['user', 'assistant'].map((side) => callAt(trace, 4, 'lastSaid', side))).toEqual(['I am sick', 'Why?']);
  });
  it('are unknown when the text is missing', () => {
    const gapped = traceOf([{ kind: 'user', gaps: ['text'] }, ok('a')]);
    expect(callAt(gapped, 1, 'said', 'user', 'x')).toBe(UNKNOWN);
    expect(callAt(gapped, 1, 'confirmed')).toBe(UNKNOWN);
  });
});
