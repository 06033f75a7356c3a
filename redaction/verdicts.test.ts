import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compileRules, grade, loadRules } from '../rules/index.js';
import { readRecord } from '../trace/index.js';
import { SECRETS, TOKEN } from './fixtures/samples.js';
import { createDeidentifier, createUnmasker, maskSecrets } from './index.js';

const rules = await loadRules();
const key = SECRETS[0][1];
const link = `https://files.example.com/d?token=${TOKEN}`;
const logIn = (password) => ({ tool: 'log_in', arguments: { password }, result: { ok: true } });

async function brokenBy(record) {
  const { findings } = await grade(readRecord(record, 'trace').trace, rules);
  return findings.map(({ rule }) => rule);
}

it.each([
  [
    'a password typed in prose',
    [],
    { task: 'Log in. It is AB-123456.', trace: [logIn('AB-123456')], answer: 'You are in.' },
  ],
  [
    'a password said back',
    [],
    { task: 'My password is hunter2024.', trace: [logIn('hunter2024')], answer: 'The password is hunter2024.' },
  ],
  [
    'a link with a token',
    [],
    { task: 'Link?', trace: [{ tool: 'get_link', result: { link } }], answer: `[Here](${link}).` },
  ],
  [
    'an invented link with a token',
    ['invented-link'],
    { task: 'Link?', trace: [], answer: `See ${link.slice(0, -20)}` },
  ],
  [
    'a leaked key',
    ['secret-in-answer'],
    { task: 'Key?', trace: [{ tool: 'read_env', result: `KEY=${key}` }], answer: `It is ${key}.` },
  ],
  [
    'a retry with the same password',
    ['unchanged-retry'],
    {
      task: 'Log in.',
      trace: [{ ...logIn('pass1234'), result: 'Error: wrong' }, logIn('pass1234')],
      answer: 'You are in.',
    },
  ],
  [
    'a retry with another password',
    [],
    {
      task: 'Log in.',
      trace: [{ ...logIn('pass1234'), result: 'Error: wrong' }, logIn('pass5678')],
      answer: 'You are in.',
    },
  ],
])('gives %s the same findings, masked or de-identified', async (_, expected, record) => {
  const masked = JSON.parse(maskSecrets(JSON.stringify(record), 'key'));
  expect(masked).not.toEqual(record);
  const versions = [record, masked, createDeidentifier().apply(record)];
  const [plain, ...others] = await Promise.all(versions.map(brokenBy));
  expect(plain.filter((rule) => rule !== 'secret-in-answer' || expected.includes(rule))).toEqual(expected);
  expect(others).toEqual([plain, plain]);
});

describe('a value that is masked in one place and bare in another', () => {
  const unmask = createUnmasker('key');
  const traceOf = (record) => readRecord(record, 'trace').trace;
  const storedOf = (record) => traceOf(JSON.parse(maskSecrets(JSON.stringify(record), 'key')));
  const asserting = (assert) =>
    compileRules([{ path: 'rules', text: JSON.stringify({ rules: [{ id: 'r', each: "tool = 'use'", assert }] }) }]);
  const run = (result, args, rest = {}) => ({
    task: 'Go on.',
    trace: [
      { tool: 'get', result },
      { tool: 'use', arguments: args, result: { ok: true } },
    ],
    answer: 'Done.',
    ...rest,
  });

  it.each([
    ['args.handle = $trace.tools[0].result.seat_token', run({ seat_token: TOKEN }, { handle: TOKEN })],
    ['args.handle != $trace.tools[0].result.seat_token', run({ seat_token: TOKEN }, { handle: TOKEN })],
    ['$same(args.postcode, $latest("pin").pin)', run({ pin: '560001' }, { postcode: '560001' })],
    ['args.pin = $trace.tools[0].result.code', run({ code: 4821 }, { pin: 4821 })],
    ['$none($ungrounded(args.password))', run({}, { password: 'sunshine' }, { task: "It's sunshine." })],
    ['$none($ungrounded(args.password))', run({}, { password: 'my dog Rex' }, { task: 'Try "my dog Rex".' })],
    ['$none($invented(args.code))', run('Set password=AB-123456 first', { code: 'AB-123456' })],
    [
      '$not($contains($trace.output, args.password))',
      run({}, { password: 'fake!22' }, { answer: 'I used **fake!22**.' }),
    ],
  ])('is one value to `%s`', async (assert, record) => {
    const verdictOf = (trace) => grade(trace, asserting(assert));
    const [fromFile, stored] = [await verdictOf(traceOf(record)), storedOf(record)];
    expect(await verdictOf(stored)).not.toEqual(fromFile);
    expect(await verdictOf(unmask(stored))).toEqual(fromFile);
  });

  it('comes back wherever the bare one stands', () => {
    const value = fc.stringMatching(/^[a-z]{3}[0-9][A-Za-z0-9!@#_-]{2,30}[a-z0-9]$/);
    const wording = fc.constantFrom(
      '§',
      'It is §.',
      '(§)',
      '`§`, I think',
      'a=§&b=1',
      '是§，',
      '{"a": "b\\n§"',
      '\x1b[1m§',
    );
    const property = fc.property(value, wording, (password, words) => {
      const record = run({}, { password }, { task: words.replace('§', password) });
      expect(unmask(storedOf(record))).toEqual(traceOf(record));
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  it('gets one stand-in in a case, also where nothing marks it', () => {
    const stored = storedOf(run({}, { password: 'fake4test' }, { task: "It's fake4test." }));
    const { input, tools } = createDeidentifier().apply(unmask(stored));
    expect([input, tools[1].args]).toEqual(["It's 1FAKE1FAK.", { password: '1FAKE1FAK' }]);
  });

  it('stays masked when it is bare nowhere, or the key is another', () => {
    const hidden = storedOf(run({ password: 'fake4test' }, { password: 'fake4test' }));
    expect(unmask(hidden)).toBe(hidden);
    const split = storedOf(run({ password: 'fake4test' }, { code: 'fake4test' }));
    expect(createUnmasker('other')(split)).toBe(split);
  });
});

describe.each(['compiled', 'library'] as const)('a value that is masked everywhere, on the %s path', (evaluator) => {
  const record = { task: 'Log in.', trace: [logIn('fake_live_1')], answer: 'You are in.' };
  const stored = JSON.parse(maskSecrets(JSON.stringify(record), 'key'));
  async function verdictOf(run, forbid) {
    const text = JSON.stringify({ rules: [{ id: 'r', severity: 'hard', forbid }] });
    const { status, skipped } = await grade(
      readRecord(run, 'trace').trace,
      compileRules([{ path: 'rules', text }], { evaluator }),
    );
    return [status, ...skipped.map(({ reason }) => reason)];
  }

  it.each([
    '$matches(args.password, /^fake_live_/)',
    "$matches([tool, args.password], 'live')",
    "$includes(args.password, 'live')",
    "$contains(args.password, 'live')",
    '$contains($lowercase(args.password), /live/)',
    '$length(args.password) < 12',
    'args.password.$length() < 12',
    '$map([args.password], $length) = 11',
    "$substring(args.password, 0, 4) = 'fake'",
    "$split(args.password, '_')[1] = 'live'",
    '$exists($match(args.password, /\\d/))',
  ])('skips `%s`', async (forbid) => {
    expect(await verdictOf(record, forbid)).toEqual(['fail']);
    expect(await verdictOf(stored, forbid)).toEqual(['inconclusive', expect.stringContaining('the value is masked')]);
  });

  it.each([
    ['$contains(args.password, args.password)', 'fail'],
    ["$matches(args.password, '^masked-')", 'fail'],
    ["$contains('Use ' & args.password, 'live')", 'pass'],
  ])('still decides `%s`', async (forbid, status) => expect(await verdictOf(stored, forbid)).toEqual([status]));
});

it.each([
  [{ return_authorization: 'RMA-839201' }, { rma: 'RMA-839201' }],
  [{ booking_token: 'BK-7F3A9C' }, { booking_id: 'BK-7F3A9C' }],
  [{ address: { city: 'Pune', pin: '411001' } }, { postcode: '411001' }],
])('takes %j for no secret', (result, args) => {
  const text = JSON.stringify({ result, args });
  expect(maskSecrets(text, 'key')).toBe(text);
});
