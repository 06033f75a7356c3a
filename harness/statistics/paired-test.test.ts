import { expect, test } from 'vitest';
import { runOf } from '../fixtures/cases.js';
import { compareRuns } from './compare.js';
import { pairedTest } from './paired-test.js';

let seed = 1;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}
const draw = (trials, rate) => ({
  trials,
  passes: Array.from({ length: trials }, random).filter((x) => x < rate).length,
});
const pair = (before, after, trials) => ({ before: { passes: before, trials }, after: { passes: after, trials } });

function shareCalledDifferent(cases, trials, rates) {
  const pairsOf = () =>
    Array.from({ length: cases }, rates).map(([a, b]) => ({ before: draw(trials, a), after: draw(trials, b) }));
  const verdicts = Array.from({ length: 2000 }, () => pairedTest(pairsOf()).verdict);
  return verdicts.filter((verdict) => verdict !== 'not enough evidence').length / verdicts.length;
}

const DIFFICULTIES = { even: () => 0.5, spread: random, 'mostly sure': () => (random() < 0.7 ? 0.97 : 0.1) };

test.each([
  [1, 5],
  [1, 50],
  [5, 5],
  [20, 1],
  [20, 10],
  [50, 4],
  [100, 3],
])('calls equal agents different at most 1 time in 20: %i cases, %i trials', (cases, trials) => {
  seed = cases * 1000 + trials;
  for (const difficulty of Object.values(DIFFICULTIES)) {
    expect(shareCalledDifferent(cases, trials, () => Array(2).fill(difficulty()))).toBeLessThanOrEqual(0.05);
  }
});

test('agents that are equally good, each at other cases, are called different at most 5% of the time', () => {
  seed = 11;
  expect(shareCalledDifferent(30, 5, () => [random(), random()])).toBeLessThanOrEqual(0.05);
});

test('finds a real gain of 20 points most of the time', () => {
  seed = 12;
  expect(shareCalledDifferent(30, 5, () => [0.5, 0.7])).toBeGreaterThan(0.8);
});

test("on one case it is Fisher's exact test", () => {
  expect(pairedTest([pair(0, 5, 5)])).toMatchObject({ verdict: 'better', pValue: expect.closeTo(2 / 252, 6) });
  expect(pairedTest([pair(4, 0, 4)])).toMatchObject({ verdict: 'worse', pValue: expect.closeTo(2 / 70, 6) });
});

test('sees one fixed case among many unchanged ones', () => {
  expect(pairedTest([pair(0, 5, 5), ...Array(40).fill(pair(5, 5, 5))]).verdict).toBe('better');
});

test('the trials that it asks for are enough', () => {
  const { verdict, moreTrials } = pairedTest([pair(0, 3, 3)]);
  expect([verdict, moreTrials]).toEqual(['not enough evidence', 2]);
  expect(pairedTest([pair(0, 3 + moreTrials, 3 + moreTrials)]).verdict).toBe('better');
  expect(pairedTest(Array(10).fill(pair(5, 5, 5))).moreTrials).toBe(35);
});

test('asks for more cases when the cases disagree', () => {
  const result = pairedTest([pair(0, 10, 10), pair(0, 10, 10), pair(0, 10, 10), pair(10, 0, 10)]);
  expect(result).toMatchObject({ verdict: 'not enough evidence', moreCases: 28 });
});

test('leaves out inconclusive trials and unpaired cases, and counts them', () => {
  expect(compareRuns(runOf({ a: 'fffff', b: 'pp', c: 'p' }), runOf({ a: 'pppppi', b: 'ii' }))).toMatchObject({
    verdict: 'better',
    unpaired: ['b', 'c'],
    inconclusive: { before: 0, after: 3 },
  });
  expect(() => compareRuns(runOf({ a: 'p' }), runOf({ b: 'p' }))).toThrow('same cases');
});
