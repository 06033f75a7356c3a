import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareEvaluators } from '../../fixtures/evaluators.js';

const RUNS = Number(process.env.DIFFERENTIAL_RUNS ?? 1500);
const SEED = Number(process.env.DIFFERENTIAL_SEED ?? 7);

const name = fc.constantFrom('a', 'b', 'c');
const { data } = fc.letrec((tie) => ({
  data: fc.record({ a: tie('value'), b: tie('value'), c: tie('value') }, { requiredKeys: [] }),
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(0, 1, 2, -1, 0.1, '', 'x', 'Xy', '1', true, false, null),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('data'),
  ),
}));

const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part))).map((all) => all.join(''));
const oneOf = (words) => fc.constantFrom(...words.split(' '));

const { expression } = fc.letrec((tie) => {
  const inner = tie('expression');
  const filter = fc.oneof(
    fc.constant(''),
    fc.constant(''),
    oneOf('[0] [-1] [1] [] [0][0] [$][0]'),
    joined('[', inner, ']'),
    joined('[', inner, '][', inner, ']'),
  );
  const step = joined(
    fc.oneof(name, name, name, oneOf('$ ** $v'), joined('(', inner, ')'), joined('[', inner, ']')),
    filter,
  );
  const unary =
    'count exists not boolean string sum max min lowercase length keys distinct sort reverse number type join';
  return {
    expression: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(name, joined(name, '.', name), oneOf("0 1 -1 2.5 'x' '' true false null $v $ [] ['x','1'] constructor")),
      fc.array(step, { minLength: 1, maxLength: 3 }).map((steps) => steps.join('.')),
      joined('(', inner, ' ', oneOf('= != < >= in and or & + - * / % ?? ?:'), ' ', inner, ')'),
      joined('$', oneOf(unary), '(', inner, ')', filter),
      joined('$', oneOf('contains lookup append split join substring'), '(', inner, ', ', inner, ')'),
      joined('$contains(', inner, ', /x|^1$/i)'),
      joined('(', inner, ' ~> $', oneOf(unary), '())'),
      joined('(', inner, ' ? ', inner, fc.oneof(fc.constant(''), joined(' : ', inner)), ')'),
      joined('[', inner, ', ', inner, ']', filter),
      joined("{'a': ", inner, ", 'b': ", inner, '}', oneOf('.a .b[0] .a.b ')),
      joined('($v := ', inner, '; ', inner, ')'),
      joined('-(', inner, ')'),
    ),
  };
});

test('closures and the guarded library agree with the plain library on random expressions', async () => {
  let compiled = 0;
  await fc.assert(
    fc.asyncProperty(expression, data, async (source, input) => {
      // The plain library loses a regex on the left of these two operators, which the engine mends.
      fc.pre(!(source.includes('/i') && /\?[?:]/.test(source)));
      const { differences, isCompiled } = await compareEvaluators(`($v := b; ${source})`, input);
      // The items of a constructor run side by side, so which of two errors comes first is a race.
      expect(differences.filter((difference) => !/gave error \w+, not error/.test(difference))).toEqual([]);
      compiled += Number(isCompiled);
    }),
    { seed: SEED, numRuns: RUNS },
  );
  expect(compiled).toBeGreaterThan(RUNS / 3);
}, 600_000);
