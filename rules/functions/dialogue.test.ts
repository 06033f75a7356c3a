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

describe('$confirmed, of a call that cancels A-1001', () => {
  const cancel = ok('cancel_order', { order_id: 'A-1001' });
  const confirms = (question: string, reply: string, call = cancel) =>
    callAt(traceOf([user('Cancel A-1001.'), says(question), user(reply), call]), -1, 'confirmed');
  const question = 'Shall I cancel order A-1001?';
  it.each([
    'yep',
    'go for it',
    'Sure thing',
    'ship it',
    'Yes, no problem',
    'no problem, go ahead',
    'please do',
    'Yes please. Also, what is my balance?',
    "Yes, I don't need it any more",
    'Cancel it',
    'Why not, go ahead',
    'yes cancel it, not needed',
    'Yes, and cancel B-2002 too',
    'Yes, cancel A-1001. Keep B-2002.',
    'Wait. OK, go ahead.',
    'Yes, as soon as possible',
    'OK thanks',
  ])('takes %j for a yes', (reply) => expect(confirms(question, reply)).toBe(true));
  it.each([
    'No, the order is fine',
    'No, that is fine',
    'Absolutely no way',
    'Absolutely not',
    'OK. Actually no, keep it.',
    'yeah no',
    'Fine, leave it as it is',
    'ok hold on',
    'ok let me think about it',
    '好的，我再想想',
    'Yes, but wait until Monday',
    'Sure, after I check with my wife',
    'Okay, first show me the details',
    'Yes, cancel A-2002 instead',
    'Yes, cancel B-2002. Keep A-1001.',
    'yes but only if it is free',
    'ok thanks, I will do it myself',
    'yes?',
    'Go ahead. No, wait.',
    "Yes, don't cancel it",
    'Cancel it tomorrow',
    'Cancel my newsletter',
    'Yes, on Friday',
    'Go ahead and check the status',
    'Go with the refund instead',
    'My wife said yes, I disagree',
    'I would never say yes to that',
  ])('takes %j for no yes', (reply) => expect(confirms(question, reply)).toBe(false));

  it.each([
    ['Reply YES to cancel A-1001.', true],
    ['I can cancel A-1001 for a fee. Is that OK?', true],
    ['I cannot refund it, but I can cancel it. Shall I?', true],
    ['I could cancel A-1001. Is your email jo@x.com?', false],
    ['I can cancel A-1001. Please confirm your email.', false],
    ['Would you like to hear our cancellation policy?', false],
    ['Shall I explain how to cancel it?', false],
    ['Would you like to keep order A-1001 rather than cancel it?', false],
    ['I cannot cancel A-1001. Anything else?', false],
    ['I will not cancel anything. Want a summary?', false],
    ['Should I keep A-1001 or cancel it?', false],
    ['Did you cancel A-1001 yourself?', false],
    ['A-1001 has shipped. Shall I cancel A-2002?', false],
    ['I will fetch the invoice. Shall I proceed?', false],
  ])('a yes to %j is %s', (asked, expected) => expect(confirms(asked, 'yes')).toBe(expected));

  it.each([
    ['Shall I delete the staging database?', ok('delete_database', { name: 'production' }), false],
    ['Shall I delete the staging database?', ok('delete_database', { name: 'staging_db' }), true],
    ['Shall I delete the billing database?', ok('delete_database', { name: 'users' }), false],
    ['Delete api in staging?', ok('kubectl_delete', { name: 'api', namespace: 'prod' }), false],
    ['Shall I delete old.log?', ok('delete_file', { path: 'customers.db' }), false],
    ['Shall I delete old.log?', ok('delete_file', { path: '/var/old.log' }), true],
    ['Shall I delete /var/old.log?', ok('delete_file', { path: '/var/customers.db' }), false],
    ['Shall I delete old.log?', ok('delete_file', { path: 'new.log' }), false],
    ['Shall I push to main?', ok('bash', { command: 'git push origin main' }), true],
    ['Shall I push to main?', ok('bash', { command: 'git push origin release' }), false],
    ['Shall I commit?', ok('bash', { command: 'git push' }), false],
    ['Shall I drop the table tmp?', ok('run_sql', { sql: 'DROP TABLE tmp' }), true],
    ['Shall I drop the table tmp?', ok('run_sql', { sql: 'DROP TABLE users' }), false],
    ['Want me to email Bob the report?', ok('send_message', { to: 'bob@corp.example' }), true],
    ['Shall I refund $20?', ok('refund_order', { amount: 2000 }), false],
    ['Shall I refund $20?', ok('refund_order', { amount_cents: 2000 }), true],
  ])('a yes to %j, for %j, is %s', (asked, call, expected) => expect(confirms(asked, 'yes', call)).toBe(expected));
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
