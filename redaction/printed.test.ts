import { describe, expect, it } from 'vitest';
import { MARKED, UNMARKED } from './fixtures/marked.js';
import { HARMLESS, PRINTED } from './fixtures/printed.js';
import { SECRETS, TOKEN } from './fixtures/samples.js';
import { createDeidentifier, findSecrets, isMask, maskSecrets } from './index.js';

const PASSWORD = 'Fake4Test9x';
const mask = (text) => maskSecrets(text, 'key');
const maskJson = (value) => JSON.parse(mask(JSON.stringify(value)));
const maskOf = (password) => maskJson({ password }).password;
const fill = (sample, secret, token) =>
  JSON.parse(JSON.stringify(sample).replaceAll('§', secret).replaceAll('¶', token));
const rows = (kinds) => Object.entries(kinds).map(([kind, samples]) => [kind, samples.map((sample) => [sample])]);
const textOf = (sample) => (typeof sample === 'string' ? sample : JSON.stringify(sample));

describe.each(rows({ ...PRINTED, ...MARKED }))('secrets in %s', (_, samples) => {
  it.each(samples)('%j', (sample) => {
    for (const secret of [PASSWORD, TOKEN]) {
      const printed = fill(sample, secret, TOKEN);
      const masked = maskJson(printed);
      expect(JSON.stringify(masked)).not.toMatch(new RegExp(`${PASSWORD}|${TOKEN}`));
      expect(JSON.stringify(createDeidentifier().apply(printed))).not.toMatch(new RegExp(`${PASSWORD}|${TOKEN}`));
      // The mask hides the secret and no more, unless the sample has a second one.
      if (!/Other4|%3D&sp/.test(textOf(sample))) expect(masked).toEqual(fill(sample, maskOf(secret), maskOf(TOKEN)));
      expect(maskJson(masked)).toEqual(masked);
      expect(maskJson({ result: textOf(printed) })).toEqual({ result: textOf(masked) });
      expect(findSecrets(textOf(masked))).toEqual(findSecrets(textOf(printed)));
    }
  });
});

describe.each(rows({ ...HARMLESS, ...UNMARKED }))('leaves %s alone', (_, samples) => {
  it.each(samples)('%j', (sample) => {
    expect(maskJson(sample)).toEqual(sample);
    expect(findSecrets(textOf(sample))).toEqual([]);
    // A secret elsewhere in the text has every value looked at.
    expect(maskJson([sample, { password: PASSWORD }])[0]).toEqual(sample);
  });
});

describe('known formats', () => {
  const onEachLine = (opening) => (secret) => secret.replace(/^/gm, opening);
  it.each([
    ['after a colour code', (secret) => `\x1b[32m${secret}\x1b[0m`],
    ['URL-encoded', (secret) => `q=${encodeURIComponent(`use ${secret}`)}`],
    ['on added lines', onEachLine('+')],
    ['on removed lines', onEachLine('-')],
    ['on numbered lines', onEachLine('    12\t')],
    ['in joined strings', (secret) => `"${secret.replaceAll('\n', '\\n" +\n  "')}"`],
  ])('are masked %s', (_, print) => {
    const left = SECRETS.filter(([, secret]) =>
      maskJson(print(secret)).includes(secret.split('\n')[1] ?? secret.slice(-12)),
    );
    expect(left).toEqual([]);
  });
});

it.each(['hunter2', 'SuperSecret1', 'correct-horse-battery', 'p@ssW0rd#1'])('masks a weak password: %s', (password) => {
  const lines = ['password: §', 'password = §', 'API_TOKEN=§', 'ds.setPassword("§")', "('password', '§')", 'mysql -p§'];
  expect(lines.map((line) => mask(fill(line, password)))).toEqual(lines.map((line) => fill(line, maskOf(password))));
});

it.each([
  '~/x9!Kq',
  '~/Fake9x',
  './a/b#9',
  'www.Fake99',
  'Fa3/ke9.zz',
  '$(x9!Kq',
  'x9${Kq',
  '$pass123',
  '(x9Kq)',
  '+Fake9x',
  'SUPER_SECRET',
  'open the secret door',
  `https://hooks.example.com/T0/${TOKEN}`,
])('masks a password that starts like a path, a template or a label: %s', (password) => {
  expect(isMask(maskOf(password))).toBe(true);
  expect(mask(`password = "${password}"`)).toBe(`password = "${maskOf(password)}"`);
});

it.each(['Fake.Word1', 'Fake9-', '@dmin', '~/x9!Kq'])('masks a password that reads as code: %s', (password) => {
  expect(mask(`DB_PASSWORD=${password}`)).toBe(`DB_PASSWORD=${maskOf(password)}`);
});

it.each([
  ['A temporary password is generated for root@localhost: §\n', '(fa;k<e9,X.'],
  ['kind: Secret\nstringData:\n  a: §\n', 'two words, 1 comma'],
  ['kind: Secret\nstringData:\n  a: |\n    §\ntype: Opaque', 'host = db\n\n    port = 1'],
])('masks the whole of the value in %j', (text, secret) => {
  expect(mask(text.replace('§', secret))).toBe(text.replace('§', maskOf(secret)));
});

it('masks the whole of a password with punctuation on a line of an env file', () => {
  expect(mask('A=1\nDB_PASSWORD=fa;ke<4,(9x\nB=2')).toBe(`A=1\nDB_PASSWORD=${maskOf('fa;ke<4,(9x')}\nB=2`);
});

it('masks a secret where the same text repeats it unmarked', () => {
  expect(mask(`password=${PASSWORD}\nLogin with "${PASSWORD}" failed.`)).not.toContain(PASSWORD);
});

it.each([
  `https://b.s3.amazonaws.com/a?X-Amz-Credential=${SECRETS.find(([kind]) => kind === 'aws-key')[1]}%2F20260101%2Fs3&X-Amz-Security-Token=${TOKEN}&X-Amz-Signature=${TOKEN}`,
  `Your seat_token: ${TOKEN}`,
])('masks but does not report what may be meant for the user: %s', (answer) => {
  expect(mask(answer)).not.toContain(TOKEN);
  expect([findSecrets(answer), findSecrets(mask(answer))]).toEqual([[], []]);
});
