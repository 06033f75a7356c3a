import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SECRETS } from './fixtures/samples.js';
import { createDeidentifier, findSecrets, maskSecrets } from './index.js';
import { passesLuhn } from './personal-details.js';

/** What `text` becomes in a case that also holds `record`. */
function beside(record, text) {
  const deidentifier = createDeidentifier();
  deidentifier.learn([text, { result: JSON.stringify(record) }]);
  return deidentifier.apply(text);
}
const clean = (value) => beside({}, value);

describe('names', () => {
  const jane = { first_name: 'Jane', last_name: 'Doe' };

  it.each([
    ['Hi, Jane Doe here.', 'Hi, Anona Anonb here.'],
    ['DOE, JANE', 'ANONB, ANONA'],
    ['jane_doe_1234', 'anona_anonb_1234'],
    ['JaneDoe janedoe7 jdoe42', 'AnonaAnonb anonaanonb7 aanonb42'],
    ["Jané's order does not ship to Janeiro.", "Anona's order does not ship to Janeiro."],
  ])('replaces them in %s', (text, expected) => expect(beside(jane, text)).toBe(expected));

  it('replaces them in keys', () => {
    expect(beside(jane, { jane_doe_1234: 1 })).toEqual({ anona_anonb_1234: 1 });
  });

  it('tells a name from the same ordinary word, month or airport', () => {
    const people = { passengers: [{ name: 'Will Brown' }, { name: 'Mia May' }] };
    expect(beside(people, 'Will Brown will fly to MIA on May 20 with a brown bag. Thanks, Will!')).toBe(
      'Anona Anonb will fly to MIA on May 20 with a brown bag. Thanks, Anona!',
    );
  });

  it("leaves a product's, a hotel's and a tool's name", () => {
    const material = {
      order: { user_id: 'u-1', items: [{ name: 'Water Bottle', price: 12 }] },
      hotel: { name: 'Grand Plaza', email: '' },
      tools: [{ name: 'get_user', parameters: { properties: { first_name: { type: 'string' } } } }],
    };
    expect(clean(material)).toEqual(material);
  });

  it.each([
    [{ tool: 'get_customer', result: { id: 7, name: 'Jane Doe' } }],
    [{ user_id: 'jane_doe_1234' }],
    ["{'name': 'Jane Doe', 'email': None, 'age': 3}"],
    ['First Name: Jane, Last Name: Doe, Date of Birth: unknown'],
    ['Hello, my name is Jane Doe.'],
  ])('learns them from %j', (source) => {
    expect(beside(source, 'Last Date with Jane Doe')).toBe('Last Date with Anona Anonb');
  });
});

it('moves a birth date in every spelling, and no other date', () => {
  const spellings =
    '1990-04-25, 1990/4/25, 04/25/1990, 25.04.90, April 25th, 1990, 25 Apr 1990, 1990年4月25日, 19900425';
  expect(beside({ dob: '1990-04-25' }, `${spellings}; 2024-04-25`)).toBe(
    '1990-01-01, 1990/1/01, 01/01/1990, 01.01.90, January 1st, 1990, 1 Jan 1990, 1990年1月1日, 19900101; 2024-04-25',
  );
});

it('keeps two birth dates apart, and never keeps one', () => {
  const dates = clean([{ dob: '1990-01-01' }, { dob: '1990-02-02' }, { dob: '1990-07-09' }]).map(({ dob }) => dob);
  expect(dates).toEqual(['1990-02-02', '1990-03-03', '1990-04-04']);
});

it('replaces an address part by part, and no amount or id that equals its postcode', () => {
  const address = { address1: '975 Sunset Drive', address2: 'Suite 217', city: 'Austin', state: 'TX', zip: '78750' };
  const text = beside({ address }, 'Ship to 975 sunset dr, suite 217, Austin TX 78750.');
  expect(text).toMatch(/^Ship to 00\d example\w dr, suite 00\d, Example\w TX 0000\d\.$/);
  const others = { amount: 78750, order_id: '78750', note: 'Order A-78750 cost $78750.00 or 787.50.' };
  expect(beside({ address }, others)).toEqual(others);
});

it('gives a phone one stand-in in every format', () => {
  expect(
    beside({ phone: '+1 (202) 555-0143' }, { a: '202.555.0143, 12025550143, 555-0143', mobile: 2025550143 }),
  ).toEqual({
    a: '200.555.0001, 12005550001, 555-0001',
    mobile: 2005550001,
  });
});

it('keeps a card valid, with its last four digits', () => {
  const [spaced, compact] = clean(['Use 4539 1488 0343 6467.', { card_number: '4539148803436467' }]);
  expect(compact.card_number).toMatch(/^40000\d{7}6467$/);
  expect(passesLuhn(compact.card_number)).toBe(true);
  expect(spaced.replaceAll(' ', '')).toBe(`Use${compact.card_number}.`);
});

it('leaves an order number that looks like a phone', () => {
  expect(beside({ order_id: '13812345678' }, 'Refund 13812345678.')).toBe('Refund 13812345678.');
});

it('gives an email one stand-in in any letter case, and in a link', () => {
  expect(clean('Jo@Corp.io, jo@corp.io, ?to=jo%40corp.io, al@corp.io')).toBe(
    'person1@example.com, person1@example.com, ?to=person1%40example.com, person2@example.com',
  );
});

it("keeps a user's id in step with the email that it comes from", () => {
  expect(beside({ user_id: 'jane_doe_12' }, 'jane_doe_12@corp.io is jane_doe_12')).toBe(
    'anona_anonb_12@example.com is anona_anonb_12',
  );
});

it('reads Chinese', () => {
  const record = { 姓名: '张小明', 收货地址: '北京市朝阳区建国路88号', 身份证号: '11010519491231002X' };
  const text = beside(
    record,
    '张小明（张先生，小明）住朝阳区建国路88号，电话138-1234-5678，证件11010519491231002x，退一张票59.9元',
  );
  expect(text).toMatch(
    /^某某甲（某先生，某甲）住示例.区示例.路1号，电话130-0000-000\d，证件0{16}\dx，退一张票59\.9元$/,
  );
});

describe('secrets', () => {
  it.each(SECRETS)('gives a %s a stand-in of its length that is still reported', (kind, secret) => {
    const standIn = clean(secret);
    expect(standIn).toContain('FAKE');
    expect(standIn).toHaveLength(secret.length);
    // An issuer's tokens may have an alphabet that FAKE is not in.
    expect(findSecrets(standIn)).toEqual([{ kind: expect.stringMatching(`^(${kind}|token)$`) }]);
  });

  it('replaces a password where nothing marks it, and leaves a mask', () => {
    expect(beside({ password: 'hunter22' }, 'Try hunter22.')).toBe('Try 1FAKE1FA.');
    const masked = maskSecrets('password=hunter22', 'key');
    expect(beside({ last_name: 'Value' }, masked)).toBe(masked);
  });
});

it('leaves no learned name in any JSON, and keeps its structure', () => {
  const word = fc.stringMatching(/^[QXZ][a-z]{4,8}$/);
  const property = fc.property(word, word, fc.json({ maxDepth: 2 }), (first_name, last_name, other) => {
    const result = clean({ other, user: { first_name, last_name }, text: `${first_name.toUpperCase()}\n${last_name}` });
    expect(JSON.stringify([result.user, result.text])).not.toMatch(new RegExp(`${first_name}|${last_name}`, 'i'));
    expect(() => JSON.parse(result.other)).not.toThrow();
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});
