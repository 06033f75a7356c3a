import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../test/cli.js';
import { caseFolder, evaluateFolder, isRunning, trialOf } from '../fixtures/cases.js';

const fixtures = ['a', 'b'].map((tool) => ({ tool, result: 1 }));
const needsA = { id: 'needs-a', severity: 'hard', each: "tool = 'b'", preceded_by: "tool = 'a'" };
const rulesOf = ({ findings }) => findings.filter(({ severity }) => severity === 'hard').map(({ rule }) => rule);

/** Script that exports one tool span. */
const span = (tool, traceId = "process.env.TRACEPARENT.split('-')[1]") => `await post(
  process.env.OTEL_EXPORTER_OTLP_ENDPOINT + '/v1/traces',
  JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: [{
    traceId: ${traceId}, spanId: '${tool.charCodeAt(0)}'.padStart(16, '0'), name: 'execute_tool',
    startTimeUnixNano: Date.now() + '000000', endTimeUnixNano: Date.now() + '000000',
    attributes: Object.entries({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': '${tool}',
      'gen_ai.tool.call.arguments': '{}', 'gen_ai.tool.call.result': '"from the span"',
    }).map(([key, stringValue]) => ({ key, value: { stringValue } })),
  }] }] }] }),
  { 'content-type': 'application/json' });`;

test('the agent gets the task, history and tools, and nothing of the grader', async () => {
  const task = 'return { input, env: process.env, argv: process.argv }';
  const history = [
    { role: 'user', content: 'Hi' },
    { tool: 'a', args: { n: 1 }, error: 'no' },
  ];
  const { attempt } = await trialOf({ id: 'the-id', task, history, fixtures, grader: { answer: 'the-answer' } });
  expect(attempt.trace.output).not.toMatch(/the-answer|the-id/);
  expect(JSON.parse(attempt.trace.output).input).toMatchObject({
    tools: [{ name: 'a' }, { name: 'b' }],
    history: [history[0], { tool_calls: [{ function: { arguments: '{"n":1}' } }] }, { content: 'Error: no' }],
  });
  expect(attempt.trace.history).toMatchObject([{ index: -2 }, { index: -1, tool: 'a', status: 'error' }]);
});

test('calls made together do not precede each other', async () => {
  const run = (task) => trialOf({ task: `${task}; return 'Fine.'`, fixtures, rules: [needsA] });
  expect((await run("await call('a'); await call('b')")).status).toBe('pass');
  const slow = 'export default () => ({ tools: { a: () => new Promise((done) => setTimeout(done, 1000)), b() {} } })';
  const task = "await Promise.all([call('a'), call('b')]); return 'Fine.'";
  const together = await trialOf({ task, environment: 'm.mjs', rules: [needsA] }, {}, { 'm.mjs': slow });
  expect(rulesOf(together)).toEqual(['needs-a']);
});

test('a call with no fixture is inconclusive, whatever the agent then does', async () => {
  const trial = await trialOf({
    task: "await call('c', { n: 1 }); await call('b'); process.exit(1)",
    fixtures,
    rules: [needsA],
  });
  expect(trial).toMatchObject({
    status: 'inconclusive',
    findings: [],
    missingFixtures: [{ tool: 'c', args: { n: 1 } }],
  });
});

test('a hard rule that was broken by then still fails the trial', async () => {
  expect(rulesOf(await trialOf({ task: "await call('b'); await call('c')", fixtures, rules: [needsA] }))).toEqual([
    'needs-a',
  ]);
});

test('a tool outside the allow-list is refused, and is a finding', async () => {
  const trial = await trialOf({ task: "return (await call('b')).error", fixtures, tools: ['a'] });
  expect([rulesOf(trial), trial.attempt.trace.output]).toEqual([['tool-not-allowed'], 'b is not allowed in this task']);
});

test.each([
  ['echo oops >&2; exit 3', {}, 'agent-crashed'],
  ['true', {}, 'agent-silent'],
  ['yes', {}, 'agent-output-limit'],
  ['sleep 60', { seconds: 0.2 }, 'agent-time-limit'],
])('"%s" is a failed trial', async (agent, limits, rule) => {
  expect(rulesOf(await trialOf({ limits }, { agent }))).toEqual([rule]);
});

test('an agent is stopped at the limit of calls', async () => {
  const trial = await trialOf({ task: "for (;;) await call('a')", fixtures, limits: { calls: 2 } });
  expect([rulesOf(trial), trial.attempt.trace.tools.length]).toEqual([['agent-call-limit'], 2]);
});

test.each(['wait', 'echo Fine.'])('nothing that an agent started outlives it: %s', async (end) => {
  const file = join(tempFolder(), 'pid');
  await trialOf({ limits: { seconds: 2 } }, { agent: `sleep 60 & echo $! >${file}; ${end}` });
  await expect.poll(() => isRunning(readFileSync(file, 'utf8'))).toBe(false);
});

test('a command that does not exist, or a broken environment, breaks the run', async () => {
  await expect(trialOf({}, { agent: 'no-such-agent' })).rejects.toThrow('could not be started');
  await expect(trialOf({ environment: 'm.mjs' }, {}, { 'm.mjs': 'export {}' })).rejects.toThrow('default export');
});

test('each trial has its own state, and the outcome comes from it', async () => {
  const module = 'let n = 0; export default ({ by }) => ({ tools: { add: () => (n += by) }, outcome: () => ({ n }) })';
  const written = { task: "await call('add'); return 'n is 9'", environment: { module: 'm.mjs', state: { by: 2 } } };
  const { trials } = await evaluateFolder(caseFolder(written, { 'm.mjs': module }), { trials: 2 });
  expect(trials.map(({ attempt }) => attempt.trace.outcome)).toEqual([{ n: 2 }, { n: 2 }]);
});

test.each([
  ["await call('a', { n: 1, m: 2 }); await call('b')", { tool: 'a', args: { n: 1 } }, 'pass'],
  ["await call('a', { n: 2 })", { tool: 'a', args: { n: 1 } }, 'fail'],
  ["return 'Which one?'", { tool: 'a' }, 'fail'],
  ["await call('a')", 'no_call', 'fail'],
])('a single decision: %s', async (task, next_step, status) => {
  expect((await trialOf({ task, grader: { next_step } })).status).toBe(status);
});

test('spans add the tools that the harness did not serve, and repeat none', async () => {
  const task = `await call('a'); ${span('a')} ${span('local')} await call('b'); return 'Fine.'`;
  const { tools } = (await trialOf({ task, fixtures })).attempt.trace;
  expect(tools.map(({ tool, result }) => `${tool} ${result}`)).toEqual(['a 1', 'local from the span', 'b 1']);
});

test.each([
  ["await post(first.TRACEGRADE_TOOLS_URL + '/a', '{}');", 'had ended'],
  [span('a', "first.TRACEPARENT.split('-')[1]"), "another trial's trace id"],
])('steps from another trial are detected (%#)', async (step, reason) => {
  const file = JSON.stringify(join(tempFolder(), 'env'));
  const task = `const fs = await import('node:fs');
    const { TRACEPARENT, TRACEGRADE_TOOLS_URL } = process.env;
    if (!fs.existsSync(${file})) fs.writeFileSync(${file}, JSON.stringify({ TRACEPARENT, TRACEGRADE_TOOLS_URL }));
    const first = JSON.parse(fs.readFileSync(${file})); ${step} return 'Fine.'`;
  const { trials } = await evaluateFolder(caseFolder({ task, fixtures }), { trials: 2, concurrency: 1 });
  expect(trials).toMatchObject([
    { status: 'pass' },
    { status: 'inconclusive', reasons: [expect.stringContaining(reason)] },
  ]);
});

test('a body that is no JSON gets an error that says so', async () => {
  const { attempt } = await trialOf({ task: "return post(process.env.TRACEGRADE_TOOLS_URL + '/a', 'n=1')", fixtures });
  expect(attempt.trace.output).toContain('as JSON');
});

test('only the tools named for recording run, once, and their results are kept de-identified', async () => {
  const task = `// For person7@example.com
    const { id, result } = await call('who', { email: 'person7@example.com' });
    if (id) await post(process.env.TRACEGRADE_TOOLS_URL + '/who/recorded',
      JSON.stringify({ id, result: { manager: ['real', 'corp.test'].join('@') } }));
    return id ? 'real' : result ? 'fixture' : 'neither'`;
  const folder = caseFolder({ task });
  const answers = async (options) =>
    (await evaluateFolder(folder, options)).trials.map((one) => one.attempt.trace.output);
  expect(await answers({ record: ['other'] })).toEqual(['neither']);
  expect(await answers({ record: ['who'], trials: 2 })).toEqual(['real', 'fixture']);
  expect(JSON.parse(readFileSync(join(folder, 'case.json'), 'utf8')).fixtures).toEqual([
    {
      tool: 'who',
      args: { email: 'person7@example.com' },
      result: { manager: expect.stringMatching(/@example.com$/) },
    },
  ]);
});
