import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, runCli, tempFolder } from '../../test/cli.js';
import { caseFolder, evaluateFolder, isRunning, SCRIPTED } from '../fixtures/cases.js';
import { summarize } from '../statistics/summary.js';

test('Ctrl-C ends the agents, and --resume runs only what is left', async () => {
  const cwd = caseFolder({});
  const agent =
    'echo x >>log; if [ $TRACEGRADE_TRIAL = 2 ] && [ ! -e pid ]; then echo $$ >pid; sleep 60; fi; echo Fine.';
  const args = ['eval', '.', '--agent', agent, '--trials', '4', '--serial', '--json'];
  const running = runCli(args, { cwd });
  await expect
    .poll(() => existsSync(join(cwd, 'pid')) && readFileSync(join(cwd, 'pid'), 'utf8'), { timeout: 30_000 })
    .toBeTruthy();
  running.kill('SIGINT');
  const { exitCode, stderr } = await running;
  expect([exitCode, isRunning(readFileSync(join(cwd, 'pid'), 'utf8'))]).toEqual([2, false]);
  const [, file] = /2 of 4 trials are in (\S+)\. /.exec(stderr);
  appendFileSync(join(cwd, file), '{"case":"c","tri');

  expect((await runCli([...args, '--resume', '--timeout', '9'], { cwd })).stderr).toContain('nothing to resume');
  const [summary] = jsonLines((await runCli([...args, '--resume'], { cwd })).stdout);
  expect(summary).toMatchObject({ passRate: 1, passHatK: [1, 1, 1, 1], file });
  expect(readFileSync(join(cwd, 'log'), 'utf8')).toBe('x\n'.repeat(5));
});

test.each([
  ['setInterval(() => {}, 1000)', 0],
  ["setTimeout(() => { throw new Error('stray') })", 2],
])('an environment that runs %s gives exit code %i', async (code, exitCode) => {
  const cwd = caseFolder({ environment: 'm.mjs' }, { 'm.mjs': `${code}; export default () => ({ tools: {} })` });
  expect((await runCli(['eval', '.', '--agent', 'echo Fine.', '--trials', '1'], { cwd })).exitCode).toBe(exitCode);
});

test('replay grades the baseline with new checks and no agent, and says what has changed', async () => {
  const folder = caseFolder({}, { 'prompt.txt': 'Be brief.', 'agent.sh': 'echo Fine.' });
  const subject = { agent: `sh ${join(folder, 'agent.sh')}`, promptFiles: [join(folder, 'prompt.txt')], model: 'm1' };
  const replay = (more = {}) => evaluateFolder(folder, { mode: 'replay', agent: undefined, ...more });
  await expect(replay()).rejects.toThrow('--mode record');
  await evaluateFolder(folder, { ...subject, mode: 'record', trials: 2 });
  expect(await replay()).toMatchObject({ notes: [], trials: [{ status: 'pass' }, { status: 'pass' }] });

  writeFileSync(join(folder, 'prompt.txt'), 'Be long.');
  writeFileSync(join(folder, 'agent.sh'), 'exit 1');
  const edited = { id: 'c', task: 'Other.', tools: ['a'], grader: { answer: 'Good.' } };
  writeFileSync(join(folder, 'case.json'), JSON.stringify(edited));
  const run = await replay({ model: 'm2' });
  expect(run.notes).toEqual([expect.stringContaining("prompt, model, tools, agent's code, the inputs of c")]);
  expect(run.trials[0].findings).toMatchObject([{ rule: 'grader-answer' }]);
  expect(summarize(run).ok).toBe(false);
});

test('a live run is held to the baseline, and recording a part keeps the rest', async () => {
  const folder = caseFolder({ grader: { answer: 'Good.' } }, { 'd.yaml': 'id: d\ntask: x' });
  await evaluateFolder(folder, { agent: 'echo Bad.', mode: 'record', only: ['c'] });
  expect(summarize(await evaluateFolder(folder, { mode: 'replay' })).ok).toBe(false);
  await evaluateFolder(folder, { agent: 'echo Bad.', mode: 'record', only: ['d'] });
  const run = await evaluateFolder(folder, { agent: 'echo Bad.' });
  expect([summarize(run).ok, run.notes]).toEqual([true, [expect.stringContaining('their bar is 0: c')]]);
});

test('report and compare read labelled transcripts and the output of --json', async () => {
  const lines = (labels) =>
    labels.map((label, trial) =>
      JSON.stringify({ case: 'a', trial, label, messages: [{ role: 'user', content: 'x' }] }),
    );
  const cwd = tempFolder({
    'good.jsonl': lines(Array(6).fill('pass')).join('\n'),
    'mixed.jsonl': lines(['pass', 'fail', 'pass']).join('\n'),
    'bad.jsonl': lines(Array(6).fill('fail')).join('\n'),
    'bare.jsonl': lines([undefined]).join('\n'),
  });
  const run = (...args) => runCli(args, { cwd });
  const [mixed] = jsonLines((await run('report', 'mixed.jsonl', '--json')).stdout);
  expect(mixed).toMatchObject({ passRate: 2 / 3, passHatK: [2 / 3, 1 / 3, 0] });
  writeFileSync(join(cwd, 'good.json'), (await run('report', 'good.jsonl', '--json')).stdout);
  expect(await run('compare', 'good.json', 'bad.jsonl')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('worse'),
  });
  expect(await run('report', 'bare.jsonl')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('"label"') });
  expect(await run('report', 'gone.jsonl')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('gone.jsonl'),
  });
});

test("users' text stays text in every report", async () => {
  const text = '<img src=x> ]]> [a](b) | ``` \u001b[2J';
  const task = `await call(${JSON.stringify(text)}); return 'Fine.'`;
  const cwd = tempFolder({
    'a.json': JSON.stringify([
      { id: '<img src=y>', task: 'return "No."', grader: { answer: text } },
      { id: 'lacking', task },
    ]),
  });
  const formats = ['--junit', 'r/j.xml', '--markdown', 'r/m.md', '--html', 'r/h.html'];
  const { stdout, exitCode } = await runCli(['eval', 'a.json', '--agent', SCRIPTED, '--trials', '1', ...formats], {
    cwd,
  });
  const [junit, markdown, html] = ['j.xml', 'm.md', 'h.html'].map((name) => readFileSync(join(cwd, 'r', name), 'utf8'));
  expect(exitCode).toBe(1);
  expect(stdout).toContain('result: FILL IN');
  for (const report of [stdout, junit, markdown]) expect(report).not.toContain('\u001b');
  expect(html).toContain('&lt;img src=x&gt;');
  expect(html).not.toMatch(/<(img|script|link)/);
  expect(markdown.replace(/^````\n.*?^````$/gms, '')).not.toMatch(/(?<!\\)(<img|\[a\]|`)/);
  expect(junit.replace(/<!\[CDATA\[.*?\]\]>/gs, '')).not.toMatch(/<img|\]\]>/);
  expect(junit).toMatch(/<testsuites tests="3" failures="2" errors="1"/);
});
