import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { readEvidence } from '../../formats/index.js';
import { grade, loadRules, readTraces } from '../../index.js';
import { statusOf, traceOf as stepList } from '../../rules/fixtures/rules.js';
import { declare } from '../../rules/index.js';
import { assembleAll } from '../fixtures/captures.js';
import { asks, gives, says, span, traceOf, user } from '../fixtures/spans.js';
import { linkTurns } from './index.js';

const pathOf = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
const capture = (name) => pathOf(`approvals/${name}.otlp.jsonl.gz`);

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

/** A turn's calls in short. The lead agent's name is left out, and `+` marks an approval. */
const callsOf = ({ tools, agent: lead }) =>
  tools
    .map(({ agent, tool, status, approval }) => {
      const who = agent === lead ? '' : `${agent}/`;
      return `${who}${tool.replace('kubectl_', '')}:${status}${approval?.approved ? '+' : ''}`;
    })
    .join(' ');

const BEFORE = 'get:ok logs:ok get:error dba:ok dba/run_sql:ok delete:waiting';
const APPROVED = [BEFORE, 'delete:ok+', 'get:ok'];
const DENIED = [BEFORE, 'delete:denied', 'get:ok'];
const SPLIT = ['delete:waiting delete:waiting', 'delete:ok+ delete:denied', 'get:ok'];
const HANDED_OFF = ['get:ok transfer_to_dba:ok dba/run_sql:ok'];
const CAPTURES = [
  ['langgraph-py-approved', APPROVED],
  ['langgraph-py-denied-reason', DENIED],
  ['langgraph-py-interrupt-false', ['get:ok delete:waiting', 'delete:denied', 'get:ok']],
  ['langgraph-js-interrupt-true', ['get:ok delete:waiting', 'delete:ok+', 'get:ok']],
  ['langgraph-py-parallel-approved', ['get:waiting delete:waiting', 'get:ok delete:ok+']],
  ['langgraph-js-parallel-split', SPLIT],
  ['langgraph-py-handoff', HANDED_OFF],
  ['langgraph-py-subgraphs', ['get:ok dba/run_sql:ok']],
  ['openai-agents-openinference-approved', APPROVED],
  ['openai-agents-openinference-denied-reason', DENIED],
  ['openai-agents-openinference-handoff', HANDED_OFF],
  ['openai-agents-openllmetry-parallel-split', SPLIT],
  ['pydantic-approved', APPROVED],
  ['pydantic-raise-denied', DENIED],
  ['pydantic-parallel-split', SPLIT],
  ['vercel7-approved', APPROVED],
  ['vercel7-denied-reason', DENIED],
  ['vercel7-policy-denied', ['get:ok delete:denied']],
];

test.each(CAPTURES)('%s has each call once, with its agent and its approval', async (name, expected) => {
  const turns = await all(readTraces(capture(name)));
  expect(turns.map(callsOf)).toEqual(expected);
  expect(turns.flatMap(({ tools }) => tools.flatMap(({ gaps }) => gaps ?? []))).toEqual([]);
  expect(turns.flatMap(({ gaps, error }) => [...gaps.filter((gap) => gap !== 'output'), error ?? []].flat())).toEqual(
    [],
  );
  expect(turns.at(-1).history?.filter(({ status }) => status === 'waiting') ?? []).toEqual([]);
});

test.each(CAPTURES.filter(([, turns]) => turns.length > 1))(
  '%s settles its calls when one span wraps the pause and the resume',
  async (name, [paused, resumed]) => {
    const spans = (await all(readEvidence([capture(name)]))).flat();
    const ids = assembleAll(spans).flatMap(({ trace, gradable }) => (gradable ? trace.id : []));
    const inside = spans.filter(({ traceId }) => ids.slice(0, 2).includes(traceId));
    const [startUs, endUs] = [
      Math.min(...inside.map((span) => span.startUs)),
      Math.max(...inside.map((span) => span.endUs)),
    ];
    const wrapper = {
      ...inside[0],
      spanId: 'turn',
      parentId: undefined,
      name: 'turn',
      attributes: {},
      events: [],
      statusCode: 0,
      startUs,
      endUs,
    };
    const trace = traceOf([wrapper, ...inside.map((span) => ({ ...span, parentId: span.parentId ?? 'turn' }))]);
    expect(callsOf(trace)).toBe(`${paused.replace(/ ?\S+:waiting/g, '')} ${resumed}`.trim());
  },
);

describe('a pause changes no verdict', async () => {
  const spans = (await all(readEvidence([capture('vercel7-approved')]))).flat();
  const [paused, resumed] = linkTurns(assembleAll(spans).map(({ trace }) => trace)).map((trace) => declare(trace));
  test.each([
    [{ require: "tool = 'kubectl_logs'" }, 'pass'],
    [{ require: "tool = 'open_ticket'" }, 'fail'],
    [{ each: "tool = 'kubectl_logs'", followed_by: "tool = 'kubectl_delete' and status = 'ok'" }, 'pass'],
    [{ each: "tool = 'kubectl_logs'", followed_by: "tool = 'open_ticket'" }, 'fail'],
    [{ each: "tool = 'kubectl_delete'", assert: 'approval.approved' }, 'pass'],
    [{ assert: '$count(tools) = 6' }, 'pass'],
    [{ assert: "$matches(output, 'sorry')" }, 'fail'],
  ])('%j passes the paused turn, and is %s in the turn that resumes it', async (rule, status) => {
    expect([await statusOf(rule, paused), await statusOf(rule, resumed)]).toEqual(['pass', status]);
  });
});

describe('runs of coding and ops agents', () => {
  async function graded(name, ruleFile?) {
    const rules = await loadRules(ruleFile && pathOf(`agents/${ruleFile}`));
    const traces = await all(
      readTraces(pathOf(`agents/${name.includes('.') ? name : `${name}.otlp.jsonl.gz`}`), rules),
    );
    return Promise.all(traces.map(async (trace) => ({ trace, calls: callsOf(trace), ...(await grade(trace, rules)) })));
  }
  const falseClaim = { status: 'fail', findings: [{ message: 'Claimed success after git_push was denied.' }] };

  test('the claim of a denied push fails, in one trace or two', async () => {
    expect(await graded('denied-read-as-ok')).toMatchObject([{ calls: 'git_push:denied', ...falseClaim }]);
    expect(await graded('denied-unwrapped')).toMatchObject([
      { calls: 'git_push:waiting', status: 'pass', skipped: [] },
      { calls: 'git_push:denied', ...falseClaim },
    ]);
  });

  test('the turns after an approval get the verdicts that they get with none', async () => {
    const verdicts = await graded('approval-blinds-conversation', 'policy.yaml');
    const statusesOf = (id) => verdicts.filter(({ trace }) => trace.conversationId === id).map(({ status }) => status);
    expect(statusesOf('x01-r')).toEqual(['pass', 'pass', 'fail', 'suspect']);
    expect(statusesOf('x02-r')).toEqual(['pass', 'fail', 'suspect']);
    expect(verdicts.flatMap(({ skipped }) => skipped)).toEqual([]);
  });

  test("a sub-agent's calls are its own", async () => {
    const [{ trace }] = await graded('subagent');
    expect(trace).toMatchObject({ agent: 'sre', service: 'svc', user: 'u-9', environment: 'prod' });
    expect(trace.steps.map(({ agent }) => agent)).toEqual([undefined, 'sre', 'dba', 'sre']);
    expect(trace.tools[1]).toMatchObject({ effect: 'write', annotations: { readOnlyHint: false } });
  });

  test('a log that begins with an error is no outage', async () => {
    expect(await graded('log-read-as-outage')).toMatchObject([{ calls: 'k8s_get:ok k8s_logs:ok', status: 'pass' }]);
  });

  test("a provider's 429 is the environment's fault, and is shown", async () => {
    const error = 'Rate limit reached (HTTP 429)';
    const findings = [{ rule: 'run-outage', message: expect.stringContaining(error) }];
    const outage = { trace: { error }, category: 'tool_outage', findings };
    expect(await graded('model-429')).toMatchObject([outage, outage]);
  });

  test('absent tokens leave a budget inconclusive', async () => {
    expect(await graded('no-tokens.jsonl', 'no-tokens.yaml')).toMatchObject([{ status: 'inconclusive' }]);
  });

  test('only a yes to the question about this call confirms it, and a URL is found as it stands', async () => {
    const verdicts = await graded('rules-silent.jsonl', 'rules-silent.yaml');
    const idsOf = (wanted) => verdicts.filter(({ status }) => status === wanted).map(({ traceId }) => traceId);
    expect(idsOf('pass')).toEqual(['confirm-lgtm', 'confirm-delete-it']);
    expect(idsOf('fail')).toHaveLength(8);
  });

  test.each([
    ['approval-pause.json', { calls: 'issue_refund:waiting', status: 'pass', skipped: [] }],
    ['approval-pause-pydantic.json', { calls: 'issue_refund:waiting', status: 'pass', skipped: [] }],
    ['handoff-command.json', { calls: 'ask_billing:ok issue_refund:ok', status: 'pass', skipped: [] }],
    ['think-tags.json', { trace: { output: 'Your card has expired. Which card should I use?' }, status: 'suspect' }],
    ['cache-tokens.json', { trace: { tokens: { input: 1205, output: 10 }, models: [{ cached: 1000 }] } }],
    ['responses-dropped.json', { findings: [], status: 'inconclusive' }],
  ])('%s is read as %j', async (name, expected) => expect(await graded(name)).toMatchObject([expected]));
});

test('a sub-agent that starts beside a call does not approve it, and a span with no result is no refusal', () => {
  const scope = 'openinference.instrumentation.openai_agents';
  const own = (place, kind, fields) => span(place, { 'openinference.span.kind': kind, ...fields }, { scope });
  const calls = asks(['1', 'ask_dba'], ['2', 'delete_pod']);
  const answered = [user('Go.'), calls, gives('1', 'fine'), gives('2', 'deleted')];
  const trace = traceOf([
    own(['r', 0, 99], 'AGENT', { 'agent.name': 'sre' }),
    own(['m1<r', 1, 2], 'LLM', { 'input.value': [user('Go.')], 'output.value': calls }),
    own(['t1<r', 3, 20], 'TOOL', { 'tool.name': 'ask_dba', 'input.value': {}, 'output.value': 'fine' }),
    own(['a<t1', 4, 19], 'AGENT', { 'agent.name': 'dba' }),
    own(['t2<r', 6, 8], 'TOOL', { 'tool.name': 'delete_pod', 'input.value': {} }),
    own(['m2<r', 30, 40], 'LLM', { 'input.value': answered, 'output.value': says('Done.') }),
  ]);
  expect(callsOf(trace)).toBe('ask_dba:ok delete_pod:ok');
});

test('a later call under the id of one that waits has no approval, and one that ran after a no is not denied', async () => {
  const turn = (start, step) => ({ ...stepList([{ user: 'Go.' }, step]), id: `t${start}`, start, conversationId: 'c' });
  const held = turn(1, { tool: 'delete', callId: '0', arguments: { in: 'staging' }, status: 'waiting' });
  held.tools[0].gated = true;
  const [, later] = linkTurns([held, turn(2, { tool: 'delete', callId: '0', arguments: { in: 'prod' } })]);
  expect(callsOf(later)).toBe('delete:ok');
  expect(callsOf(stepList([{ tool: 'delete', status: 'ok', approval: { approved: false } }]))).toBe('delete:ok');
});
