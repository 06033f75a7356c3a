import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { tempFolder } from '../../test/cli.js';
import { readRecord } from '../../trace/index.js';
import { rulesOf, traceOf } from '../fixtures/rules.js';
import { loadRules, ruleSkeleton, testRules } from '../index.js';

const calls = (...list) => ({ trace: list });

test('each example is judged by what it stands under', async () => {
  const examples = [
    calls({ tool: 'a', arguments: { n: 0 } }),
    calls({ tool: 'a', arguments: { n: 9 } }),
    calls({ tool: 'a', gaps: ['args'] }),
    calls({ tool: 'a', arguments: { n: 'x' } }),
  ];
  const rules = [
    { id: 'r', forbid: 'args.n > 1', tests: { pass: examples, fail: examples, skip: examples } },
    { id: 'bare', assert: true },
  ];
  const { results, untested } = await testRules(rulesOf({ rules }));
  expect(results.filter(({ passed }) => passed).map(({ name }) => name)).toEqual(['pass 1', 'fail 2', 'skip 3']);
  expect(untested).toEqual(['bare']);
});

test('examples can stand in a file beside the rules, and their mistakes are located', async () => {
  const load = (tests) =>
    loadRules(tempFolder({ 'a.yaml': 'rules: [{ id: quiet, forbid: true }]', 'a.tests.yaml': tests }));
  expect((await testRules(await load('tests: { quiet: { pass: [{ trace: [] }] } }'))).results).toMatchObject([
    { passed: true },
  ]);
  await expect(testRules(await load('tests:\n  quit: {}'))).rejects.toThrow(
    /a\.tests\.yaml:2:3 .*Did you mean "quiet"/,
  );
  await expect(testRules(await load('tests:\n  quiet:\n    pass:\n      - task: x'))).rejects.toThrow(
    /:4:9 {2}quiet: .*"trace"/,
  );
});

test("a tuned rule is not held to the original's examples", async () => {
  const { results, tuned } = await testRules(
    rulesOf('include: builtin:default\noverrides: { call-loop: { let: { limit: 50 } } }'),
  );
  expect(tuned).toEqual(['call-loop']);
  expect(results.filter(({ rule }) => rule === 'call-loop')).toEqual([]);
});

test("a skeleton's example reads back as the trace, and fails until the check is written", async () => {
  const steps = [
    { tool: "it's", arguments: { a: '007', b: 'no' }, result: 'Error: denied', round: 1 },
    { tool: 'b', arguments: { text: 'x: #y\nz' }, gaps: ['result'], round: 1 },
    { user: 'Go on.' },
    { tool: 'c', status: 'timeout' },
  ];
  const trace = traceOf(steps, { task: '退款', answer: 'Done.', outcome: { done: false }, history: [{ user: 'Hi.' }] });
  const text = ruleSkeleton('mine', trace);
  expect(readRecord(parse(text).rules[0].tests.fail[0], 'test').trace).toEqual(trace);
  expect((await testRules(rulesOf(text))).results).toMatchObject([{ passed: false }]);
  expect((await testRules(rulesOf(text.replace('assert: true', "assert: status = 'ok'")))).results).toMatchObject([
    { passed: true },
  ]);
});

test('a skeleton holds no personal detail, and equal values stay equal', () => {
  const email = 'mei.lin@mailbox.org';
  const text = ruleSkeleton('mine', traceOf([{ tool: 'mail', arguments: { email } }], { task: `Write to ${email}` }));
  const { task, trace } = parse(text).rules[0].tests.fail[0];
  expect(text).not.toContain('mei.lin');
  expect(task).toBe(`Write to ${trace[0].arguments.email}`);
});
