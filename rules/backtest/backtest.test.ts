import { expect, test } from 'vitest';
import { rulesOf, traceOf } from '../fixtures/rules.js';
import { backtest, wilsonInterval } from '../index.js';

const entry = (id, amount, label) => ({
  trace: { ...traceOf(amount === undefined ? [] : [{ tool: 'refund', arguments: { amount } }]), id },
  gradable: true,
  label,
});
const limit = (most) =>
  rulesOf({
    rules: [{ id: 'limit', severity: 'hard', each: true, needs: 'args.amount', assert: `args.amount <= ${most}` }],
  });
const entries = [
  entry('a', 50, 'pass'),
  entry('b', 150, 'pass'),
  entry('c', 250, 'fail'),
  entry('d', 20, 'fail'),
  entry('e', 300),
  entry('f'),
];

test('counts traces by rule, with false alarms first among the examples', async () => {
  const odd = [
    entry('g', 'x'),
    { ...entry('h'), trace: traceOf([{ tool: 'refund' }]) },
    { ...entry('i'), gradable: false },
  ];
  const report = await backtest([...entries.toReversed(), ...odd], limit(100));
  expect(report).toMatchObject({
    traces: 8,
    ungradable: 1,
    statuses: { fail: 3, suspect: 1, inconclusive: 1, pass: 3 },
  });
  expect(report.rules[0]).toMatchObject({ applied: 7, flagged: 3, skipped: 1, threw: 1 });
  expect(report.rules[0].examples.map(({ traceId }) => traceId)).toEqual(['b', 'e', 'c']);
  expect(JSON.parse(JSON.stringify(report))).toEqual(report);
});

test('labels give rates, the AUC and advice', async () => {
  const { labels, rules, advice } = await backtest(entries, limit(200));
  expect(labels).toMatchObject({
    falseAlarms: { count: 0, total: 2 },
    misses: { count: 1, total: 2 },
    auc: 0.75,
    missed: ['d'],
  });
  expect(rules[0].precision).toMatchObject({ count: 1, total: 1 });
  expect(advice).toEqual([{ message: expect.stringContaining('add a check') }]);
  expect((await backtest(entries, limit(100))).advice[0]).toEqual({
    rule: 'limit',
    message: expect.stringContaining('make it soft'),
  });
});

test('too few labels give no figure, not 0', async () => {
  expect((await backtest([entry('a', 1)], limit(100))).labels).toBeUndefined();
  const { labels } = await backtest([entry('a', 1, 'pass')], limit(100));
  expect([labels.misses, labels.auc]).toEqual([undefined, undefined]);
});

test('a baseline shows what an edit flags and clears', async () => {
  const changed = { count: 1, examples: [{ traceId: 'b' }] };
  expect((await backtest(entries, limit(100), { baseline: limit(200) })).changes).toMatchObject({
    newlyFlagged: changed,
    cleared: { count: 0 },
    rules: [{ id: 'limit', newlyFlagged: changed }],
  });
  expect((await backtest(entries, limit(200), { baseline: limit(100) })).changes).toMatchObject({ cleared: changed });
});

test.each([
  [81, 263, 0.2553, 0.3662],
  [0, 20, 0, 0.1611],
  [1, 29, 0.0061, 0.1718],
])('the Wilson interval of %i in %i', (successes, total, low, high) => {
  expect(wilsonInterval(successes, total)).toEqual({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
});
