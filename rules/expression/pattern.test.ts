import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OutOfTime } from './budget.js';
import { compilePattern } from './pattern.js';

test('the linear engine matches what the native one does', () => {
  const atom = fc.constantFrom(
    'a',
    'B',
    '.',
    '\\s',
    '\\w',
    '\\b',
    '[^a]',
    '退',
    '^',
    '$',
    '(a|b)',
    '(?<!a)',
    '(?=b)',
    '\\d+',
    'a*',
  );
  const text = fc.string({ unit: fc.constantFrom('a', 'b', 'B', ' ', '\u3000', '\n', '退', '1'), maxLength: 12 });
  fc.assert(
    fc.property(
      fc.array(atom, { minLength: 1, maxLength: 4 }),
      fc.constantFrom('', 'i', 'm'),
      text,
      (atoms, flags, sample) => {
        // The second branch never matches, and is so ambiguous that no text goes to the native engine unwatched.
        const source = `${atoms.join('')}|z(?:z|z){40}`;
        const expected = new RegExp(source, flags).exec(sample);
        const match = compilePattern(source, flags).exec(sample, 0);
        expect(match && [match.index, ...match]).toEqual(expected && [expected.index, ...expected]);
        expect(compilePattern(source, flags).test(sample)).toBe(expected !== null);
      },
    ),
    { seed: 7, numRuns: 500 },
  );
});

test.each(['(a+)+$', 'a*a*a*a*b', '(a|a)*b', '\\s*a+b', '(a?){30}a{30}b'])('%s ends on a long text', (source) => {
  expect(compilePattern(source).test(`${'a'.repeat(300_000)}!`)).toBe(false);
});

test('lookaround and backreferences work on long texts, and are stopped when they run away', () => {
  expect(compilePattern('(?<!not )\\w+ed(?! yet)').test(`${'x '.repeat(50_000)}refunded`)).toBe(true);
  expect(compilePattern('(\\w+) \\1\\b').test(`${'x y '.repeat(50_000)}ab ab`)).toBe(true);
  expect(() => compilePattern('^(?=a)(a+)+$').test(`${'a'.repeat(60)}!`)).toThrow(OutOfTime);
});
