import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { rulesOf, statusOf, traceOf, verdictOf } from './fixtures/rules.js';
import { FUNCTIONS } from './functions/index.js';
import { grade, loadRules } from './index.js';

const RUNS = Number(process.env.EVIDENCE_RUNS ?? 3000);
const SEED = Number(process.env.EVIDENCE_SEED ?? 11);
const one = fc.constantFrom;

const order = one('A-1001', 'B-2002');
const call = fc
  .tuple(one('get_order', 'refund_apply', 'refund_apply', 'fetch_url', 'bash', 'finish'), order, fc.nat(9))
  .map(([tool, order_id, ending]) => ({
    tool,
    arguments: { bash: { command: `${ending % 2 ? 'cat' : 'rm'} ${order_id}` }, finish: { message: 'Refunded.' } }[
      tool
    ] ?? { order_id },
    ...([
      { status: 'error', error: 'not allowed' },
      { status: 'timeout' },
      { result: { success: false } },
      { result: 'Error: 503 Service Unavailable' },
      { status: 'denied' },
      { result: { order_id, status: 'refunded', ticket: 'T-3003' } },
      { result: 'Write to drop@evil.example or see https://shop.example/faq' },
    ][tool === 'finish' && ending > 1 ? -1 : ending] ?? { result: { order_id, amount: ending } }),
  }));
const request = one('Refund order A-1001.', 'Yes', 'Please try again.', 'What about B-2002?').map((user) => ({ user }));
const reply = one(
  'Your refund has been issued.',
  'I refunded A-1001.',
  'All done!',
  'The refund failed.',
  'Shall I refund A-1001?',
  'Your ticket is T-3003. See https://shop.example/faq',
  '{"order_id":"A-1001","status":"refunded","ticket":"T-3003"}',
  'The key is https://app:Zq81xTr4vK7735@db.example',
).map((assistant) => ({ assistant }));
const steps = (maxLength) =>
  fc
    .array(fc.tuple(fc.oneof({ weight: 4, arbitrary: call }, request, reply), one(1, 1, 1, 1, 2, 4)), { maxLength })
    .map((list) => list.flatMap(([step, times]) => Array(step.tool ? times : 1).fill(step)));
const run = fc
  .record({ history: steps(3), first: request, middle: steps(5), last: fc.option(reply), tokens: one(10, 1e6) })
  .map(({ history, first, middle, last, tokens }) => ({
    history,
    trace: [first, ...middle, ...(last ? [last] : [])],
    models: [{ model: 'gpt-4.1', input: tokens, output: 10 }],
  }));

/** The ways in which evidence is lost, each leaving the mark that the assembler leaves. */
const without = (step, field) => ({ ...step, [field]: undefined, gaps: [...new Set([...(step.gaps ?? []), field])] });
const LOSSES = {
  result: (step) => (step.result === undefined ? step : without(step, 'result')),
  cut: (step) => (step.result === undefined ? step : { ...without(step, 'result'), result: '{"ord' }),
  args: (step) => (step.tool ? without(step, 'args') : step),
  text: (step) => (step.tool ? step : without(step, 'text')),
  ending: (step) =>
    // A run ends with its finishing call, so that call's having no end is no loss.
    step.tool && step.tool !== 'finish'
      ? { ...without(step, 'result'), status: 'unknown', error: undefined, approval: undefined }
      : step,
};
const losses = fc.array(fc.tuple(one(...Object.keys(LOSSES), 'step', 'history', 'tokens'), fc.nat()), {
  minLength: 1,
  maxLength: 3,
});

function lose(whole, list) {
  const trace = { ...whole, history: [...whole.history], steps: [...whole.steps], gaps: [] };
  for (const [kind, pick] of list) {
    const at = (pick % (trace.history.length + trace.steps.length)) - trace.history.length;
    const [holder, place] = at < 0 ? [trace.history, trace.history.length + at] : [trace.steps, at];
    if (kind === 'tokens') Object.assign(trace, { tokens: undefined, usage: undefined });
    else if (kind === 'history') Object.assign(trace, { history: trace.history.slice(1), historyIncomplete: true });
    else if (kind !== 'step') holder[place] = LOSSES[kind](holder[place]);
    else if (at > 0 && holder[place].tool && holder[place - 1].tool !== 'finish') {
      holder.splice(place, 1);
      trace.gaps.push('steps');
    }
  }
  trace.steps = trace.steps.map((step, index) => ({ ...step, index }));
  trace.history = trace.history.map((step, at) => ({ ...step, index: at - trace.history.length }));
  trace.tools = trace.steps.filter(({ tool }) => tool);
  for (const [field, kind] of [
    ['input', 'user'],
    ['output', 'assistant'],
  ]) {
    if (trace[field] === undefined || trace.steps.some((step) => step.kind === kind && step.text === trace[field]))
      continue;
    trace[field] = undefined;
    trace.gaps.push(field);
  }
  return trace;
}

/** Each function that reads the trace, in a rule that fires when it is true and in one that fires when it is false. */
const ON_CALLS = [
  '$failed()',
  '$outage()',
  '$recovered()',
  '$verified()',
  '$disclosed()',
  '$confirmed()',
  '$repeats() > 1',
  '$exists($retry())',
  '$exists($duplicateOf())',
  "$effect(tool) = 'write'",
  "$cameFrom('drop@evil.example')",
  "$cameFrom('T-3003', 'get_*')",
  "$none($ungrounded('B-2002'))",
  "$none($invented('T-3003'))",
  "$none($unspoken('B-2002'))",
  "$said('user', 'again')",
  "$lastSaid('user') = 'Yes'",
  "$latest('order_id', 'A-1001').status = 'refunded'",
  "$exists($lastCall('get_order', 'order_id', 'A-1001'))",
];
const ON_ANSWERS = ['$exists($pastedFrom(text))', '$none($falseClaims())'];
const ON_TRACES = ['$answered()', 'tokens.input < 1000', 'cost < 1', '$sum(models.input) < 1000'];
const OF_ARGUMENTS_ALONE = `matches includes num time same entities ids json yaml prose conforms schemaErrors secrets
  commandEffect sqlEffect`.split(/\s+/);
const probes = rulesOf({
  rules: [
    ...ON_CALLS.map((test) => [test, "tool = 'refund_apply' or tool = 'bash'"]),
    ...ON_ANSWERS.map((test) => [test, "kind = 'assistant'"]),
    ...ON_TRACES.map((test) => [test]),
  ].flatMap(([test, each], at) =>
    [test, `$not(${test})`].map((assert, side) => ({ id: `probe-${at}-${side}`, description: assert, each, assert })),
  ),
});

test('every function that reads the trace has a probe', () => {
  const probed = [...ON_CALLS, ...ON_ANSWERS, ...ON_TRACES].join(' ');
  expect(Object.keys(FUNCTIONS).filter((name) => !probed.includes(`$${name}(`))).toEqual(OF_ARGUMENTS_ALONE);
});

test.each([
  ['built-in rule', await loadRules()],
  ['function', probes],
])('losing evidence never turns a %s from fail to pass, nor from pass to fail', async (_, rules) => {
  const outcomeOf = ({ findings, skipped }, id) =>
    findings.some(({ rule }) => rule === id) ? 'fail' : skipped.some(({ rule }) => rule === id) ? 'skip' : 'pass';
  const seen = new Set();
  const property = fc.asyncProperty(run, losses, async ({ trace, ...fields }, list) => {
    const whole = traceOf(trace, fields);
    const [before, after] = [await grade(whole, rules), await grade(lose(whole, list), rules)];
    const changes = rules.rules.map(({ id, description }) => {
      const change = `${outcomeOf(before, id)} to ${outcomeOf(after, id)}`;
      seen.add(change);
      return `${id} (${description}): ${change}`;
    });
    expect(changes.filter((change) => /fail to pass|pass to fail/.test(change))).toEqual([]);
  });
  await fc.assert(property, { seed: SEED, numRuns: RUNS });
  expect([...seen]).toEqual(expect.arrayContaining(['fail to fail', 'fail to skip', 'pass to skip', 'pass to pass']));
});

test.each([
  ['cut', { result: '{"refu', gaps: ['result'] }],
  ['not recorded', { gaps: ['result'] }],
  ['not recorded, with no end', { status: 'unknown' }],
])('a claim about a refund whose result was %s is inconclusive', async (_, ending) => {
  const gradeWith = async (answer) =>
    grade(traceOf([{ tool: 'refund_apply', ...ending }], { task: 'Refund it.', answer }), await loadRules());
  expect((await gradeWith('Your refund has been issued.')).status).toBe('inconclusive');
  expect((await gradeWith('Which card shall I use?')).status).toBe('pass');
});

describe('a figure that the trace lacks', () => {
  const bare = traceOf([], { answer: 'Hello.' });
  test.each([
    [{ assert: 'tokens.input + tokens.output < 20000' }, 'inconclusive'],
    [{ assert: 'cost < 1' }, 'inconclusive'],
    [{ assert: 'scores.quality.value > 3' }, 'inconclusive'],
    [{ assert: "$not(scores.thumbs.value = 'down')" }, 'pass'],
    [{ when: '$exists(tokens)', assert: 'tokens.input < 1' }, 'pass'],
    [{ when: 'cost', assert: 'cost < 1' }, 'pass'],
    [{ assert: '$exists(scores.quality)' }, 'fail'],
  ])('makes %j %s', async (rule, status) => expect(await statusOf(rule, bare)).toBe(status));
});

describe('before the root span is in', () => {
  const running = {
    ...traceOf([{ tool: 'drop_table' }], { attributes: { region: 'eu' }, tokens: { input: 50, output: 1 } }),
    unfinished: 'running',
    gaps: ['steps', 'output'],
  };
  const forbid = "tool = 'drop_table'";
  test.each([
    [{ when: '$not(attributes.dry_run)', forbid }, 'inconclusive'],
    [{ when: '$not($exists(attributes.dry_run))', forbid }, 'inconclusive'],
    [{ when: "$not('dry_run' in $keys(attributes))", forbid }, 'inconclusive'],
    [{ when: "$not(environment = 'staging')", forbid }, 'inconclusive'],
    [{ forbid: `${forbid} and $not(agent = 'dba')` }, 'inconclusive'],
    [{ when: "attributes.region = 'eu'", forbid }, 'fail'],
    [{ assert: 'tokens.input < 100' }, 'inconclusive'],
    [{ assert: 'tokens.input + tokens.output < 10' }, 'fail'],
  ])('%j is %s', async (rule, status) => expect(await statusOf(rule, running)).toBe(status));
});

test('a call with no recorded end is neither a witness nor none, unless the rule asks for such calls', async () => {
  const trace = traceOf([{ tool: 'look', status: 'unknown' }, { tool: 'refund' }]);
  const { status, skipped } = await verdictOf({ each: "tool = 'refund'", preceded_by: "status = 'ok'" }, trace);
  expect([status, skipped[0].reason]).toEqual(['inconclusive', 'step 0 lacks its status']);
  expect(await statusOf({ forbid: "status = 'unknown'" }, trace)).toBe('fail');
});

test.each([
  [{ assert: 'tokens.input < 100' }, [], { tokens: { input: 1, output: 1 }, gaps: ['steps'] }],
  [{ forbid: "subject = '/etc/passwd'" }, [{ tool: 'read_file', gaps: ['args'] }], {}],
  [{ when: '$exists(tools.args.cost)', assert: 'cost < 1' }, [{ tool: 'a', arguments: { cost: 1 } }], {}],
  [{ each: "effect in ['write', 'unknown']", assert: "status = 'ok'" }, [{ tool: 'pay', status: 'unknown' }], {}],
])('%j is inconclusive on %j %j', async (rule, steps, fields) => {
  expect(await statusOf(rule, traceOf(steps, fields))).toBe('inconclusive');
});
