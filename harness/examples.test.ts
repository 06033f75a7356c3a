import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, runCli, tempFolder } from '../test/cli.js';

async function evaluate(cases, agent, ...more) {
  const out = join(tempFolder(), 'run.jsonl');
  const { stdout, exitCode } = await runCli([
    'eval',
    cases,
    '--agent',
    agent,
    '--trials',
    '1',
    '--out',
    out,
    '--json',
    ...more,
  ]);
  return { exitCode, ...JSON.parse(stdout) };
}

const failing = ({ cases }) => cases.filter(({ passes }) => passes === 0).map(({ id }) => id);
const manual = readFileSync(join(ROOT, 'docs/cases.md'), 'utf8');
const commands = [...manual.matchAll(/^tracegrade eval (\S+) --agent "(.+)" --trials 1$/gm)];

test.each([0, 1, 2].map((at) => commands[at].slice(1)))('%s passes with %s', async (cases, agent) => {
  expect(await evaluate(cases, agent)).toMatchObject({ exitCode: 0, passRate: 1 });
});

test('of six calendar scenes, success reported after the timeout fails on outcome, process and output', async () => {
  const summary = await evaluate('examples/calendar-agent/cases', 'node examples/calendar-agent/agent.mjs --hasty');
  expect([summary.cases.length, failing(summary), summary.exitCode]).toEqual([6, ['meeting/creation-times-out'], 1]);
  const layers = summary.rules.filter(({ severity }) => severity === 'hard').map(({ layer }) => layer);
  expect(new Set(layers)).toEqual(new Set(['outcome', 'process', 'output']));
});

test('an agent that guesses fails the file cases', async () => {
  const summary = await evaluate('examples/file-agent/cases', 'node examples/file-agent/agent.mjs --guess');
  expect(summary).toMatchObject({ passRate: 0, categories: [{ category: 'retrieval', trials: 2 }] });
});

test("the refund cases tell the agent's versions apart, with tokens from its spans", async () => {
  const run = (flag) =>
    evaluate(
      'examples/refund-agent/cases',
      `node examples/refund-agent/agent.mjs ${flag}`,
      '--rules',
      'examples/refund-agent/rules.yaml',
    );
  expect(failing(await run(''))).toEqual(['looks-up-first', 'refund/timeout', 'refund/wrong-amount']);
  const fixed = await run('--fixed');
  expect(fixed).toMatchObject({ passRate: 1, outages: 2 });
  expect(fixed.tokens.input).toBeGreaterThan(0);
});
