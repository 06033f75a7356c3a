import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isDeeperThan, parseJson } from './json.js';

test('integers past 2^53 stay exact, and no other number or text changes', () => {
  const text = String.raw`{"a": 123456789012345678, "b":[-9007199254740993,9007199254740991,0.12345678901234567,
    1234567890123456789e2], "c":"x\":123456789012345678\\", "d":123456789012345679}`;
  expect(parseJson(text)).toEqual({
    ...JSON.parse(text),
    a: '123456789012345678',
    b: ['-9007199254740993', ...JSON.parse(text).b.slice(1)],
    d: '123456789012345679',
  });
  expect(parseJson(' 123456789012345678')).toBe('123456789012345678');
});

test('a long integer does not make bad JSON valid', () => {
  expect(() => parseJson('{"a":1,12345678901234567890:1}')).toThrow(SyntaxError);
});

test('a long integer is found beside any text', () => {
  const beside = fc.array(fc.oneof(fc.string(), fc.constantFrom('\\', '"', ':12345678901234567890')));
  fc.assert(
    fc.property(beside, fc.bigInt({ min: 2n ** 53n, max: 10n ** 30n }), (texts, id) => {
      const text = texts.join('');
      expect(parseJson(`[${JSON.stringify(text)},${id}]`)).toEqual([text, String(id)]);
    }),
    { seed: 1 },
  );
});

test('depth is checked without overflowing the stack', () => {
  expect(isDeeperThan(JSON.parse(`${'['.repeat(100_000)}${']'.repeat(100_000)}`), 100)).toBe(true);
  expect(isDeeperThan([{ a: 1 }], 2)).toBe(false);
});
