import { describe, expect, it } from 'vitest';
import { call, UNKNOWN } from './fixtures/traces.js';

describe('$none', () => {
  it.each([[undefined], [null], [[]], [{}], [' ']])('is true of %j', (value) => expect(call('none', value)).toBe(true));
  it.each([[0], [false], ['a'], [[0]], [{ a: 1 }]])('is false of %j', (value) =>
    expect(call('none', value)).toBe(false),
  );
});

describe('$matches', () => {
  it.each([
    ['Refund issued', 'refund', true],
    ['Refund issued', /refund/, false],
    ['退款已到账', '退款|到账', true],
    [{ error: { code: 503 } }, '"code":503', true],
    [['a', 'b'], '^b$', true],
    ['b', ['^a', '^b'], true],
    [1001, '^\\d+$', true],
    ['now (beta)', '(beta', true],
    ['a', [], false],
    [null, 'null', false],
    ['a', undefined, false],
  ])('%j against %s', (value, pattern, expected) => expect(call('matches', value, pattern)).toBe(expected));
});

describe('$num', () => {
  it.each([
    ['59.90', 59.9],
    ['$1,200.50', 1200.5],
    ['-$5', -5],
    ['USD 12', 12],
    ['59,90 €', 59.9],
    ['1.234,56', 1234.56],
    ['￥５９.９', 59.9],
    ['59.9元', 59.9],
    ['1.2万元', 12000],
    ['五十九元', 59],
    ['一百零五', 105],
    ['一百五', 150],
    ['两万三千', 23000],
    ['15%', 15],
  ])('reads %s', (text, expected) => expect(call('num', text)).toBe(expected));
  it.each([[''], ['.'], ['A-1001'], ['2025-01-01'], ['1,2,3'], [true], [null], [{}]])('gives nothing for %j', (value) =>
    expect(call('num', value)).toBeUndefined(),
  );
});

describe('$time', () => {
  it.each([
    ['2025-01-02T03:04:05', '2025-01-02T03:04:05Z'],
    ['2025-01-02 03:04:05.5+08:00', '2025-01-01T19:04:05.500Z'],
    ['2025年1月2日', '2025-01-02T00:00:00Z'],
    ['January 2nd, 2025 at 3:04 PM', '2025-01-02T15:04:00Z'],
    ['25/12/2025', '2025-12-25T00:00:00Z'],
  ])('reads %s', (text, iso) => expect(call('time', text)).toBe(Date.parse(iso)));
  it.each(['01/02/2025', '2025-02-30', 'May 3', 'soon'])('gives nothing for %s', (text) =>
    expect(call('time', text)).toBeUndefined(),
  );
});

describe('$same', () => {
  it.each([
    [59.9, '59.90'],
    ['59.90', '$59.90'],
    [59.9, '59.9元'],
    [0.1 + 0.2, 0.3],
    [1001, '1001'],
    ['2025-01-01', '2025/01/01'],
    ['2025-01-01', '2025年1月1日'],
    ['2025-01-01T08:00:00+08:00', '2025-01-01T00:00:00Z'],
    [
      { a: 1, b: ['2', 3] },
      { b: [2, 3], a: '1.0' },
    ],
    [' New  York', 'new york'],
    [['A'], 'A'],
    [true, 'true'],
    [null, null],
  ])('%j is %j', (a, b) => expect([call('same', a, b), call('same', b, a)]).toEqual([true, true]));
  it.each([
    [59.9, 59.91],
    ['$5', '€5'],
    ['007', 7],
    ['12345678901234567890', '12345678901234567891'],
    ['A-1001', 'B-1001'],
    ['2025-01-01', '2025-01-02'],
    [
      [1, 2],
      [2, 1],
    ],
    [0, ''],
    [null, 'null'],
    [undefined, undefined],
  ])('%j is not %j', (a, b) => expect(call('same', a, b)).toBe(false));
});

describe('$entities', () => {
  it('finds each kind, as written', () => {
    const text =
      'Order A-1001 ($1,059.90) ships on May 3, 2025. Write to a.b@shop.example or see https://shop.example/r?x=1.';
    expect(call('entities', text)).toEqual([
      'A-1001',
      '$1,059.90',
      'May 3, 2025',
      'a.b@shop.example',
      'https://shop.example/r?x=1',
    ]);
    expect(call('entities', text, ['id', 'email'])).toEqual(['A-1001', 'a.b@shop.example']);
  });
  it('needs no spaces in Chinese', () => {
    expect(
      call(
        'entities',
        '订单A-1001的59.9元将于2025年1月3日退回，单号884213，详见https://shop.example/r。邮箱li@shop.example',
      ),
    ).toEqual(['A-1001', '59.9元', '2025年1月3日', '884213', 'https://shop.example/r', 'li@shop.example']);
  });
  it.each([
    'ZFA04Y',
    'RF-88231',
    'mia_li_3668',
    'INC-42',
    '1Z999AA10123456784',
    '123e4567-e89b-12d3-a456-426614174000',
  ])('takes %s for an id', (id) => expect(call('entities', `Use ${id}, please.`, 'id')).toEqual([id]));
  it('takes no unit, standard, range or year for an id', () => {
    const text =
      'In 3-5 days, 24/7, at 10:30am on the 21st: 256GB, 1080p, 500mg, 1920x1080, a 100-day trial, SHA-256, ISO-8601, UTF-8, COVID-19, GPT-4o, v1.2.3, mid-2025, FY2024, 12345 people.';
    expect(call('entities', text, 'id')).toEqual([]);
  });
  it('leaves the brackets of Markdown out of a link', () => {
    expect(
      call('entities', '[a](https://a.example/x), [b](https://b.example/Y_(z)) **www.c.example/p**', 'link'),
    ).toEqual(['https://a.example/x', 'https://b.example/Y_(z)', 'www.c.example/p']);
  });
});

describe('$ids', () => {
  it('takes references, and not what the caller makes up', () => {
    const args = {
      orderId: 'A-1001',
      items: [{ item_ids: [4401, 'SKU9'] }],
      order: 'B-2002',
      calendar_id: 'primary',
      request_id: 'req-123',
      page_number: 100,
      query: 'RTX4090',
      amount: 1200,
    };
    expect(call('ids', args)).toEqual(['A-1001', 4401, 'SKU9', 'B-2002']);
  });
});

describe('$json and $yaml', () => {
  it.each([
    ['{"a":1}', { a: 1 }],
    ['Here [1]:\n```json\n{"a": 1}\n```', { a: 1 }],
    ['结果[1]是{"a": "}"}。', { a: '}' }],
    ['{ oops {"id": 12345678901234567890}', { id: '12345678901234567890' }],
    ['no data', undefined],
    [{ a: 1 }, { a: 1 }],
  ])('reads JSON in %j', (text, expected) => expect(call('json', text)).toEqual(expected));
  it.each([
    ['a: 1\nb: [x]', { a: 1, b: ['x'] }],
    ['Here:\n```yaml\nid: 12345678901234567890\n```', { id: '12345678901234567890' }],
    ['Only words.', undefined],
    ['a: &a [*a]', undefined],
  ])('reads YAML in %j', (text, expected) => expect(call('yaml', text)).toEqual(expected));
});

it('$yaml is unknown past its limit of length', () => expect(call('yaml', '"'.repeat(100_001))).toBe(UNKNOWN));

describe('$conforms and $schemaErrors', () => {
  const schema = {
    type: 'object',
    required: ['id'],
    properties: { id: { type: 'string', pattern: '^A' }, note: { pattern: '^B' }, amount: { type: 'number' } },
  };
  it('accepts a value that fits', () => expect(call('conforms', { id: 'A1', note: 'B' }, schema)).toBe(true));
  it('lists every departure', () =>
    expect(call('schemaErrors', { amount: '5' }, schema)).toEqual([
      "the value must have required property 'id'",
      '/amount must be number',
    ]));
  it('refuses a missing value', () => expect(call('conforms', undefined, {})).toBe(false));
  it('takes a draft-07 schema, and one given as text', () => {
    const tuple = { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'number' }] };
    expect([call('conforms', [1], tuple), call('conforms', ['a'], tuple)]).toEqual([true, false]);
    expect(call('conforms', 1, 'type: string')).toBe(false);
  });
  it('is unknown with a broken or missing schema', () => {
    expect(call('conforms', 1, { type: 'nmber' })).toBe(UNKNOWN);
    expect(call('conforms', 1, undefined)).toBe(UNKNOWN);
  });
});
