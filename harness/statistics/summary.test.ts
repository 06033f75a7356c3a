import { expect, test } from 'vitest';
import { wilsonInterval } from '../../rules/index.js';
import { attemptOf, runOf } from '../fixtures/cases.js';
import { summarize } from './summary.js';

const close = (values) => values.map((value) => expect.closeTo(value, 9));
const failedGates = (run) => summarize(run).gates.flatMap(({ passed, name }) => (passed ? [] : name));

test('pass^k and pass@k draw without replacement', () => {
  const { passRate, passHatK, passAtK } = summarize(runOf({ a: 'ppps', b: 'ppff', c: 'ffff' }));
  expect(passRate).toBe(0.5);
  expect(passHatK).toEqual(close([1 / 2, (1 + 1 / 6) / 3, 1 / 3, 1 / 3]));
  expect(passAtK).toEqual(close([1 / 2, (1 + 5 / 6) / 3, 2 / 3, 2 / 3]));
});

test('an inconclusive trial is counted, is no pass, and holds the gate', () => {
  expect(summarize(runOf({ a: 'pspi' }))).toMatchObject({
    ok: false,
    passRate: 0.75,
    counts: { healthy: 2, suspicious: 1, failed: 0, inconclusive: 1 },
    cases: [{ stability: 'inconclusive', majority: 'pass' }],
  });
});

test('names the stability and majority of each case', () => {
  const { cases } = summarize(runOf({ a: 'pp', b: 'pf', c: 'ff', d: 'pff' }));
  expect(cases.map(({ stability, majority }) => `${stability}, ${majority}`)).toEqual([
    'stable pass, pass',
    'flaky, tie',
    'stable fail, fail',
    'flaky, fail',
  ]);
});

test('trials that agree within a case count as one, and unrelated ones count each', () => {
  const related = summarize(runOf({ a: 'pppp', b: 'pppp', c: 'ffff', d: 'ffff' })).interval;
  expect(related.low).toBeLessThanOrEqual(wilsonInterval(2, 4).low);
  expect(summarize(runOf({ a: 'ppff', b: 'ppff', c: 'ppff', d: 'ppff' })).interval).toEqual(wilsonInterval(8, 16));
  expect(summarize(runOf({ a: 'pppp', b: 'pppp' })).interval).toEqual(wilsonInterval(2, 2));
});

test('measures agreement across trials and across wordings', () => {
  const run = runOf({ a: 'pppp' });
  ['It is 5.', 'it is 5', 'It is 6.', 'It is 6!'].forEach((answer, at) => {
    Object.assign(run.trials[at], { wording: Math.floor(at / 2), attempt: attemptOf({ answer }) });
  });
  expect(summarize(run).cases[0]).toMatchObject({ answerAgreement: 1, paraphraseAgreement: 0.5 });
});

test('exploration gates nothing, unless the run is strict', () => {
  expect(failedGates(runOf({ a: 'pf' }, 'exploration'))).toEqual([]);
  expect(failedGates({ ...runOf({ a: 'ps' }, 'exploration'), strict: true })).toEqual(['exploration', 'a']);
});

test('the baseline sets the bar, with room for chance only where it was flaky', () => {
  const baseline = [
    { case: 'sure', passes: 10, trials: 10 },
    { case: 'flaky', passes: 8, trials: 10 },
    { case: 'unproven', passes: 0, trials: 0 },
  ];
  const gates = (letters) => failedGates({ ...runOf(letters), baseline });
  expect(gates({ sure: 'pppppppppp', flaky: 'ppppppffff' })).toEqual([]);
  expect(gates({ sure: 'pppppppppf', flaky: 'pppppppppp' })).toEqual(['sure']);
  expect(gates({ flaky: 'pfffffffff' })).toEqual(['regression', 'flaky']);
  expect(gates({ unproven: 'f', fresh: 'f' })).toEqual(['regression', 'unproven', 'fresh']);
});

test('a small drop in every case fails the tier', () => {
  const ids = Array.from({ length: 30 }, (_, at) => `c${at}`);
  const baseline = ids.map((id) => ({ case: id, passes: 4, trials: 5 }));
  expect(failedGates({ ...runOf(Object.fromEntries(ids.map((id) => [id, 'pppff']))), baseline })).toEqual([
    'regression',
  ]);
});

test('trials that never ran fail the gate', () => {
  expect(summarize({ ...runOf({ a: 'pp' }), trials: [] })).toMatchObject({ ok: false, counts: { notRun: 2 } });
});
