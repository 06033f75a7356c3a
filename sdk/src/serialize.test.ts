import fc from 'fast-check';
import { expect, it } from 'vitest';
import { serialize } from './serialize.js';

it('gives all of a value as JSON, or valid JSON that is marked as cut', () => {
  const property = fc.property(fc.array(fc.jsonValue()), fc.nat(300), (value, maxLength) => {
    const { text, isCut } = serialize(value, maxLength);
    expect(() => JSON.parse(text)).not.toThrow();
    if (!isCut) expect(text).toBe(JSON.stringify(value));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('reads no more of a value than it keeps', () => {
  let reads = 0;
  const row = { toJSON: () => ++reads };
  expect(serialize(Array(1e6).fill(row), 600).isCut).toBe(true);
  expect(reads).toBeLessThan(200);
});

it('takes an object that occurs twice for no cycle', () => {
  const day = { at: new Date(0) };
  expect(serialize([day, day], 1000)).toEqual({ text: JSON.stringify([day, day]), isCut: false });
});
