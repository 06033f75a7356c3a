import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { grade, loadRules, testRules } from '../../rules/index.js';
import { startRig } from '../../sdk/src/fixtures/rig.js';
import { SCENES } from './scenes.mjs';

const file = (name) => fileURLToPath(new URL(name, import.meta.url));
const rules = await loadRules(file('rules.yaml'));
const OWN_RULES = rules.rules.filter((rule) => rule.file === file('rules.yaml')).map(({ id }) => id);

async function graded(args, input) {
  const rig = await startRig();
  const { exitCode, stdout, stderr } = await rig.node([file(args[0]), ...args.slice(1)], { input });
  expect([exitCode, stderr]).toEqual([0, '']);
  const turns = await Promise.all(rig.traces().map(async (trace) => ({ trace, ...(await grade(trace, rules)) })));
  return { stdout, turns };
}

const broken = ({ findings }) => findings.map(({ rule }) => rule).filter((rule) => OWN_RULES.includes(rule));

it('flags each flaw by its own rule, and passes the healthy scenes', async () => {
  const { turns } = await graded(['traffic.mjs', '--count', String(SCENES.length)]);
  const conversations = SCENES.map((_, i) => turns.filter(({ trace }) => trace.conversationId.endsWith(`-${i}`)));
  expect(conversations.map((turns) => turns.flatMap(broken))).toEqual(
    SCENES.map(({ breaks }) => (breaks ? [breaks] : [])),
  );
  expect(new Set(turns.flatMap(broken))).toEqual(new Set(OWN_RULES));
  expect(turns.map(({ status }) => status)).toEqual(turns.map((turn) => (broken(turn).length > 0 ? 'fail' : 'pass')));
});

it('finds no fault with the fixed agent', async () => {
  const { turns } = await graded(['traffic.mjs', '--fixed', '--count', '24', '--interval', '0']);
  expect(turns.length).toBeGreaterThan(24);
  for (const { trace, status, category } of turns) {
    // A gateway that timed out is still reported, as the environment's fault.
    const isOutage = trace.tools.some((step) => step.status === 'timeout') && !trace.outcome.refunded;
    expect([trace.input, status, category]).toEqual([
      trace.input,
      ...(isOutage ? ['suspect', 'tool_outage'] : ['pass', undefined]),
    ]);
  }
});

it.each([
  [[], /has been issued/, ['verify-after-timeout']],
  [['--fixed'], /cannot confirm/, []],
])('answers one task from standard input with %j', async (flags, answer, expected) => {
  const { stdout, turns } = await graded(['agent.mjs', ...flags], 'Please refund order A-1001.\n');
  expect(stdout).toMatch(answer);
  expect(turns.flatMap(broken)).toEqual(expected);
});

it("passes its rules' own tests", async () => {
  const { results, untested } = await testRules(rules);
  const own = results.filter(({ rule }) => OWN_RULES.includes(rule));
  expect([own.filter(({ passed }) => !passed), untested]).toEqual([[], []]);
});
