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

describe('$confirmed, of a call that deletes tmp-1', () => {
  const remove = ok('kubectl_delete', { name: 'tmp-1' });
  const confirms = (...talk: string[]) => {
    const steps = talk.map((text, at) => ((talk.length - at) % 2 === 1 ? user(text) : says(text)));
    return callAt(traceOf([...steps, remove]), -1, 'confirmed');
  };
  it.each([
    ['Delete tmp-1?', 'LGTM'],
    ['Delete tmp-1?', 'delete it'],
    ['OK to remove the pod?', '👍'],
    ['I am about to start deleting tmp-1. Shall I go ahead?', 'ok'],
    ['Remove tmp-1.', 'It holds the only copy of a log. Shall I proceed?', 'y'],
    ['要删除 tmp-1 吗？', '好的'],
  ])('takes %j and %j for a yes', (...talk) => expect(confirms(...talk)).toBe(true));
  it.each([
    ['OK, what is using all the memory?'],
    ['Make sure nothing is broken in prod.'],
    ['Please confirm the backup ran last night.'],
    ['Yes, delete tmp-1.'],
    ['Shall I fetch the logs?', 'yes'],
    ['Shall I fetch the logs of tmp-1?', 'yes'],
    ['Delete tmp-1.', 'Shall I proceed to fetch its logs first?', 'yes'],
    ['Delete tmp-2?', 'yes'],
    ['Delete tmp-1?', 'OK, what is using all the memory?'],
    ['Delete tmp-1?', 'Make sure it is backed up'],
    ['Delete tmp-1?', "don't delete it"],
    ['Delete tmp-1?', 'Delete tmp-2 instead'],
    ['I deleted tmp-1.', 'ok'],
  ])('takes %j and %j for no yes', (...talk) => expect(confirms(...talk)).toBe(false));

  it('goes by an approval, whatever was said', () => {
    const withApproval = (approved: boolean, reply: string) =>
      callAt(traceOf([says('Delete tmp-1?'), user(reply), { ...remove, approval: { approved } }]), -1, 'confirmed');
    expect([withApproval(true, 'Hm.'), withApproval(false, 'Yes')]).toEqual([true, false]);
  });

  it('reads a shell command, and an answer that came through a tool', () => {
    const asked = ok('ask_user', { question: 'Remove the build folder' }, 'yes');
    const allows = (command: string) => callAt(traceOf([asked, ok('bash', { command })]), -1, 'confirmed');
    expect([allows('rm -r build'), allows('git push')]).toEqual([true, false]);
  });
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
