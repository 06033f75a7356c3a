import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rulesOf, traceOf } from '../fixtures/rules.js';
import { grade } from '../index.js';

const RUNS = Number(process.env.DIFFERENTIAL_RUNS ?? 1500) / 10;
const SEED = Number(process.env.DIFFERENTIAL_SEED ?? 7);

const often = (usual, ...rare) =>
  fc.oneof({ weight: 40, arbitrary: usual }, { weight: 1, arbitrary: fc.constantFrom(...rare) });
const id = often(fc.constantFrom(1, 2, 3, 4), '1', [1], { x: 1 }, null, undefined);
const call = fc.record({
  tool: fc.constantFrom('a', 'b', 'c'),
  arguments: fc.record({ id, n: often(fc.nat(3), 'x', undefined) }),
  result: fc.record({ ids: fc.array(fc.nat(4), { maxLength: 3 }) }),
  status: fc.constantFrom('ok', 'ok', 'error'),
  round: fc.constantFrom(undefined, 1, 2),
  gaps: often(fc.constant([]), ['args'], ['result']),
});
const step = fc.oneof({ weight: 8, arbitrary: call }, fc.record({ user: fc.constantFrom('yes', 'no') }));
const trace = fc
  .tuple(fc.array(step, { maxLength: 60, size: 'max' }), fc.array(step, { maxLength: 20 }), fc.nat(9))
  .map(([steps, history, lack]) => ({
    ...traceOf(JSON.parse(JSON.stringify(steps)), JSON.parse(JSON.stringify({ history }))),
    ...(lack === 0 && { gaps: ['steps'] }),
    ...(lack === 1 && { historyIncomplete: true }),
  }));

const conjunct = fc.constantFrom(
  "tool = 'a'",
  "tool in ['a', 'c']",
  "status = 'ok'",
  "kind = 'user'",
  'args.n > 1',
  'args.id = $step.args.id',
  '$step.args = args',
  'tool = $step.tool',
  '$step.args.id in result.ids',
  '$same(args.id, $step.args.id)',
  'args.n = $step.args.n + 1',
  'args.n = $mine',
  'index < $step.index - 3',
  '$exists($retry())',
  "$count($trace.tools[tool = 'c']) > 3",
);
const query = fc.array(conjunct, { minLength: 1, maxLength: 3 }).map((all) => all.join(' and '));
const list = fc
  .tuple(fc.constantFrom('$before', '$after', '$trace.tools', '$trace.steps'), query)
  .map(([from, q]) => `${from}[${q}]`);
const use = fc.constantFrom(
  '$exists(#)',
  '$none(#)',
  '$count(#) < 3',
  '#[-1].index',
  '#[0].index',
  '#[1].tool',
  '#.index',
);
const check = fc.oneof(
  fc.record({ preceded_by: query }),
  fc.record({ followed_by: query }),
  fc.record({ assert: fc.tuple(use, list).map(([form, text]) => form.replace('#', () => text)) }),
);

test('indexes give the verdicts of a scan on the library, gaps and errors included', async () => {
  await fc.assert(
    fc.asyncProperty(check, trace, async (rule, random) => {
      const file = { rules: [{ id: 'r', each: "tool = 'b'", let: { mine: 'args.n' }, ...rule }] };
      const [indexed, scanned] = [await grade(random, rulesOf(file)), await grade(random, rulesOf(file, 'library'))];
      // Where several steps have a gap or throw, each way may name another one.
      const kindsOf = ({ skipped }) =>
        skipped.map(({ reason }) => /^threw on step \d+|\(and \d+ more\)/.exec(reason)?.[0]);
      expect([indexed.findings, kindsOf(indexed)]).toEqual([scanned.findings, kindsOf(scanned)]);
    }),
    { seed: SEED, numRuns: RUNS, endOnFailure: true },
  );
}, 600_000);

// The budget counts work and grows in step with the trace, so a quadratic rule would run out of it.
test.each([
  { preceded_by: "tool = 'a' and args.id = $step.args.id" },
  { preceded_by: "status = 'ok' and $same(args.id, $step.args.id) and tool = 'a'" },
  { preceded_by: '$step.args.id in result.ids' },
  { followed_by: "tool = 'a' and args.id = $step.args.id" },
  { assert: "$exists($before[tool = 'a' and args.id = $step.args.id])" },
  { assert: '$count($before[tool = $step.tool and args = $step.args]) > 0' },
  { assert: "$before[tool = 'a'][-1].args.id = args.id" },
  { assert: "$none($after[tool = 'a']) and $before[-1].tool = 'b'" },
  { assert: "$count($trace.tools[tool = 'a']) < 5" },
])('30,000 steps stay within the budget: %j', async (rule) => {
  const steps = Array.from({ length: 30_000 }, (_, id) => ({
    tool: 'ab'[id % 2],
    arguments: { id },
    result: { ids: [id] },
  }));
  const verdict = await grade(traceOf(steps), rulesOf({ rules: [{ id: 'r', each: "tool = 'b'", ...rule }] }));
  expect(verdict.skipped).toEqual([]);
  expect(verdict.findings).toHaveLength(15_000);
});
