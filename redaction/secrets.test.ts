import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SECRETS, TOKEN } from './fixtures/samples.js';
import { findSecrets, isMask, maskSecrets } from './index.js';
import { SECRET_FORMATS } from './secret-formats.js';
import { secretlintRules } from './secretlint.js';

const mask = (text) => maskSecrets(text, 'key');
const maskJson = (value) => JSON.parse(mask(JSON.stringify(value)));
const masksIn = (text) => text.match(/masked-[a-z-]+/g);

describe('known formats', () => {
  it('has a sample of each', () => {
    expect(new Set(SECRETS.map(([kind]) => kind))).toEqual(
      new Set(['token', ...SECRET_FORMATS.map(({ kind }) => kind)]),
    );
  });

  it("uses each of secretlint's rules, or has a reason not to", () => {
    const used = SECRET_FORMATS.flatMap((format) => ('secretlint' in format ? format.secretlint : []));
    const widerHere = ['anthropic', 'aws', 'basicauth', 'database-connection-string', 'openai', 'privatekey'];
    const forFiles = ['gcp', 'filter-comments'];
    expect(new Set([...used, ...widerHere, ...forFiles])).toEqual(new Set(secretlintRules().keys()));
  });

  it.each(SECRETS)('finds a %s before and after masking, however it is escaped', (kind, secret) => {
    const answer = `Here it is:\n${secret}, keep it safe.`;
    const masked = mask(answer);
    expect(masked).toMatch(/^Here it is:\nmasked-[a-z-]+, keep it safe\.$/);
    expect([findSecrets(answer), findSecrets(masked)]).toEqual([[{ kind }], [{ kind }]]);
    const twice = (text) => ({ messages: JSON.stringify([{ content: JSON.stringify({ text }) }]) });
    expect(maskJson(twice(answer))).toEqual(twice(masked));
  });

  it.each([
    ['postgres://app:s3cret@db.internal/shop', 'url-password'],
    [`Authorization: Bearer ${TOKEN}`, 'token'],
    [`Set api_key="${TOKEN}" first.`, 'token'],
  ])('finds %s by its place', (text, kind) => {
    expect([findSecrets(text), findSecrets(mask(text))]).toEqual([[{ kind }], [{ kind }]]);
  });
});

describe('values under a key', () => {
  it.each([
    'password',
    'newPassword',
    'DB_PASSWORD',
    'api_key',
    'apiKey',
    'X-Api-Key',
    'access_token',
    'token',
    'client_secret',
    'authorization',
    'password_confirmation',
    '密码',
  ])('masks %s', (key) => expect(isMask(maskJson({ [key]: 'hunter22' })[key])).toBe(true));

  it('masks numbers, lists and name-value pairs', () => {
    const text = mask(
      JSON.stringify({
        pin: 4821,
        'http.request.header.cookie': ['sid=4821x; a=b'],
        env: [{ name: 'DB_PASS', value: 'x4821' }],
      }),
    );
    expect(text).not.toContain('4821');
    expect(JSON.parse(text).env[0].name).toBe('DB_PASS');
  });

  it.each([
    'My password is hunter22.',
    'password: hunter22',
    'password=hunter22&user=jo',
    "{'password': 'hunter22'}",
    '**Password:** `hunter22`',
    'mysql --password hunter22 shop',
    'Change my password to hunter22, please',
    '我的密码是hunter22，谢谢',
    '{"args": "{\\"password\\": \\"hunter22\\", \\"cut',
    '{"\\u5bc6\\u7801": "hunter22"}',
    'redis://:hunter22@cache:6379',
  ])('gives the same mask in %s', (text) => {
    const expected = text.replace('hunter22', maskJson({ password: 'hunter22' }).password);
    expect(mask(text)).toBe(expected);
    expect(maskJson({ text })).toEqual({ text: expected });
  });

  it('keeps JSON inside prose valid', () => {
    const block = mask('Send this:\n{"pin": 4821, "password": "a \\" b"}').split('\n')[1];
    expect(Object.values(JSON.parse(block)).map(isMask)).toEqual([true, true]);
  });

  it('gives other masks for another value or key', () => {
    const all = [mask('password=hunter22'), mask('password=hunter23'), maskSecrets('password=hunter22', 'other')];
    expect(new Set(all.flatMap(masksIn)).size).toBe(3);
  });
});

it.each([
  '{"input_tokens":12,"max_tokens":"4096","llm.token_count.total":3,"big":12345678901234567890, "x": 1.0}',
  '{"properties":{"password":{"type":"string","description":"The new password"}},"required":["password"]}',
  '{"password":"string","api_key":"<your key>","secret":"$SECRET","access_token":null}',
  '{"next_page_token":"CgsI9a8b7c","token":"ETH","authorization":"approved","key":"order-1234","PWD":"/home/app1"}',
  'Invalid password: too short. Reset password: failed',
  'Your password is incorrect. The token was revoked.',
  'client = Client(api_key=os.environ["KEY"], password=self.password)',
  'See sk-learn-model-selection-guide-2024 and task-a1b2c3d4e5f6a7b8c9d0e1f2.',
  `Use sk-${'x'.repeat(40)}, YOUR_API_KEY or postgres://user:password@localhost/db.`,
  'The bearer responsibilities are at https://example.com:8080/a@b.',
])('leaves %s alone', (text) => {
  expect(mask(text)).toBe(text);
  expect(findSecrets(text)).toEqual([]);
});

it('gives the masks that earlier versions stored', () => {
  expect(
    masksIn(mask(`password=hunter22 token=${TOKEN} ${SECRETS.find(([kind]) => kind === 'github-token')[1]}`)),
  ).toEqual(['masked-value-yxuacfqmummzpz', 'masked-token-kmtgjsenzbkqpr', 'masked-github-token-mhriujbetiuxww']);
});

describe('on any JSON', () => {
  const piece = fc.constantFrom(
    ...SECRETS.map(([, secret]) => secret),
    TOKEN,
    'password',
    'token',
    'Bearer ',
    'hunter22',
    '\x1b[0m',
    '%3D',
    'Cookie: a=',
    'mysql -p',
    '?sig=',
    ', ',
    ': ',
    '=',
    ' is ',
    '"',
    "'",
    '\\',
    '\n',
    ' ',
    '.',
    'https://a:',
    '@h',
    '密码',
    '\ud800',
  );
  const prose = fc.array(piece, { maxLength: 8 }).map((pieces) => `-${pieces.join('')}`);
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      prose,
      fc.constant(null),
      tie('object'),
      tie('object').map((value) => JSON.stringify(value)),
    ),
    object: fc.dictionary(fc.constantFrom('password', 'text', 'token', '__proto__'), tie('json')),
  }));
  const shape = (value) => {
    if (typeof value === 'string') return value.startsWith('{') ? { encoded: shape(JSON.parse(value)) } : 'text';
    return value && Object.entries(value).map(([key, item]) => [key, shape(item)]);
  };

  it('keeps the structure at every level, and changes nothing the second time', () => {
    const property = fc.property(json, (value) => {
      const masked = mask(JSON.stringify(value));
      expect(shape(JSON.parse(masked))).toEqual(shape(value));
      expect(mask(masked)).toBe(masked);
    });
    fc.assert(property, { seed: 1, numRuns: 1500 });
  });

  it('masks prose alike bare and escaped, and reports a secret afterwards only if it did before', () => {
    const property = fc.property(prose, (text) => {
      expect(maskJson({ text }).text).toBe(mask(text));
      expect(findSecrets(mask(text)).length > 0).toBe(findSecrets(text).length > 0);
    });
    fc.assert(property, { seed: 2, numRuns: 3000 });
  });
});
