import { describe, expect, test } from 'vitest';
import { readCapture } from '../fixtures/captures.js';
import { agent, asks, gives, model, outline, says, span, tool, traceOf, usage, user } from '../fixtures/spans.js';
import { describeSpan } from './index.js';

const event = (name, attributes) => ({ name, timeUs: 0, attributes });
const json = JSON.stringify;
const op = (name) => ({ 'gen_ai.operation.name': name });

test("a span's facts come from its attributes, whatever its name", () => {
  const facts = readCapture('vercel-ai-v5').map((one) => describeSpan({ ...one, name: 'x' }));
  const common = { agent: 'refund-agent', conversationId: 'conv-42' };
  expect(facts.map(({ role }) => role)).toEqual(['model', 'tool', 'model', 'tool', 'model', 'agent']);
  expect(facts[0]).toEqual({
    ...common,
    role: 'model',
    status: 'ok',
    model: 'gpt-4o-mini',
    inputTokens: 100,
    outputTokens: 20,
  });
  expect(facts[3]).toEqual({ ...common, role: 'tool', status: 'timeout', tool: 'refund_apply' });
  expect(describeSpan(span(['r', 0, 1], { 'http.route': '/' }))).toEqual({ role: 'other', status: 'ok' });
});

test('dialects mix in one trace', () => {
  const trace = traceOf([
    span(['r', 0, 9], { 'langfuse.observation.type': 'span', 'langfuse.observation.input': 'hi' }),
    span(['1<r', 1, 2], { 'openinference.span.kind': 'LLM', 'output.value': asks(['x', 'a']) }),
    span(['2<r', 3, 4], {
      'traceloop.span.kind': 'tool',
      'traceloop.entity.name': 'a',
      'traceloop.entity.output': '1',
    }),
    model(['3<r', 5, 6], undefined, says('ok')),
  ]);
  expect(outline(trace.steps)).toEqual(['user: hi', 'a ok 0', 'assistant: ok']);
});

test('the GenAI conventions are read from the details event, as a log record', () => {
  const attributes = { 'gen_ai.input.messages': [user('hi')], 'gen_ai.output.messages': [says('ok')] };
  const name = 'gen_ai.client.inference.operation.details';
  const log = {
    type: 'log',
    traceId: 't',
    spanId: 'r',
    name,
    timeUs: 0,
    sequence: 0,
    body: null,
    attributes,
    resource: {},
  };
  expect(traceOf([model(['r', 0, 1]), log])).toMatchObject({ input: 'hi', output: 'ok', gaps: [] });
});

describe('Strands', () => {
  const strands = (place, fields, ...events) =>
    span(place, { 'gen_ai.event.start_time': 'now', ...fields }, { events });
  const called = { ...op('execute_tool'), 'gen_ai.tool.name': 'a', 'gen_ai.tool.call.id': 'x' };

  test('has arguments and results in span events', () => {
    const request = event('gen_ai.user.message', { content: json([{ text: 'hi' }]) });
    const use = json([{ toolUse: { toolUseId: 'x', name: 'a', input: { n: 1 } } }]);
    const trace = traceOf([
      strands(['r', 0, 9], op('invoke_agent'), request, event('gen_ai.choice', { message: 'ok' })),
      strands(['1<r', 1, 2], op('chat'), request, event('gen_ai.choice', { message: use })),
      strands(
        ['2<r', 3, 4],
        { ...called, 'gen_ai.tool.status': 'error' },
        event('gen_ai.tool.message', { content: '{"n":1}' }),
        event('gen_ai.choice', { message: json([{ text: 'no such order' }]) }),
      ),
    ]);
    const tools = [{ args: { n: 1 }, status: 'error', error: 'no such order' }];
    expect(trace).toMatchObject({ input: 'hi', output: 'ok', tools, gaps: [] });
  });

  test('has results as content blocks under the latest conventions', () => {
    const blocks = [{ json: { n: 2 } }];
    const details = event('gen_ai.client.inference.operation.details', {
      'gen_ai.output.messages': json([gives('x', blocks)]),
    });
    for (const one of [
      strands(['r', 0, 1], called, details),
      strands(['r', 0, 1], { ...called, 'gen_ai.tool.call.result': blocks }),
    ]) {
      expect(traceOf([one]).tools[0].result).toEqual({ n: 2 });
    }
  });
});

describe('Google ADK', () => {
  const adk = (place, name, args, response) =>
    span(place, {
      ...op('execute_tool'),
      'gen_ai.tool.name': name,
      'gen_ai.tool.call.id': '<not specified>',
      'gcp.vertex.agent.llm_request': '{}',
      'gcp.vertex.agent.tool_call_args': args,
      'gcp.vertex.agent.tool_response': response,
    });

  test('has one model call in two spans, and no step for its merged tools', () => {
    const trace = traceOf([
      agent(['r', 0, 20]),
      span(['1<r', 1, 9], {
        'gcp.vertex.agent.llm_request': { contents: [{ role: 'user', parts: [{ text: 'hi' }] }] },
        'gcp.vertex.agent.llm_response': { content: { role: 'model', parts: [{ function_call: { name: 'a' } }] } },
        ...usage(10, 1),
      }),
      span(['2<1', 1, 9], { ...op('generate_content'), ...usage(10, 1) }),
      adk(['3<2', 5, 6], 'a', '{}', { result: 'fine' }),
      adk(['4<2', 7, 8], '(merged tools)', 'N/A', '{}'),
    ]);
    expect(trace).toMatchObject({
      input: 'hi',
      tokens: { input: 10, output: 1 },
      tools: [{ args: {}, result: 'fine' }],
    });
    expect(trace.tools[0].callId).toBeUndefined();
  });

  test('writes empty objects when content is off, which are gaps', () => {
    const trace = traceOf([adk(['r', 0, 1], 'a', '{}', '{}')]);
    expect(trace.tools).toMatchObject([{ gaps: ['args', 'result'] }]);
    expect(trace.hints).toEqual([expect.stringContaining('ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS')]);
  });
});

test('Pydantic AI: format 2, a deferred call, and pending spans', () => {
  const logfire = (place, fields) => span(place, { 'logfire.json_schema': '{}', ...fields });
  const run = { 'gen_ai.tool.name': 'a', tool_arguments: { n: 1 }, tool_response: 'fine' };
  const trace = traceOf([
    logfire(['r', 0, 9], {
      agent_name: 'p',
      final_result: 'ok',
      'pydantic_ai.all_messages': [user('old'), says('x'), user('hi')],
    }),
    logfire(['1<r', 1, 2], run),
    logfire(['2<1', 1, 1], { ...run, 'logfire.span_type': 'pending_span' }),
    logfire(['3<r', 3, 4], { 'gen_ai.tool.name': 'b', 'pydantic_ai.tool.deferral.name': 'ApprovalRequired' }),
  ]);
  expect(outline(trace.steps)).toEqual(['user: hi', 'a ok 0', 'b waiting 1', 'assistant: ok']);
  expect(trace).toMatchObject({ agent: 'p', history: [{}, {}], tools: [{ args: { n: 1 }, result: 'fine' }, {}] });
});

test('Claude Code: one step for a call of three spans, with its outcome', () => {
  const claude = (place, type, fields, events) => span(place, fields, { name: `claude_code.${type}`, events });
  const trace = traceOf([
    claude(['r', 0, 20], 'interaction', { user_prompt: 'hi', 'session.id': 'c' }),
    claude(['m<r', 0, 1], 'llm_request', { input_tokens: 1, cache_read_tokens: 10, output_tokens: 2 }),
    claude(['1<r', 2, 4], 'tool', { tool_name: 'Bash', full_command: 'ls' }, [
      event('tool.output', { output: 'a.txt' }),
    ]),
    claude(['2<1', 2, 4], 'tool.execution', { success: true, 'gen_ai.tool.name': 'Bash' }),
    claude(['3<r', 5, 7], 'tool', { tool_name: 'Edit', file_path: 'a.txt' }),
    claude(['4<3', 5, 7], 'tool.execution', { success: false, error: 'no match' }),
    claude(['5<r', 8, 9], 'tool', { tool_name: 'Bash', full_command: '<REDACTED>' }),
    claude(['6<5', 8, 9], 'tool.blocked_on_user', { decision: 'reject' }),
  ]);
  expect(trace).toMatchObject({ input: 'hi', conversationId: 'c', tokens: { input: 11, output: 2 }, gaps: ['output'] });
  expect(trace.tools).toMatchObject([
    { args: { command: 'ls' }, result: 'a.txt', status: 'ok' },
    { error: 'no match', gaps: ['args'] },
    { status: 'denied', gaps: ['args', 'effect'] },
  ]);
});

describe('OpenInference', () => {
  const kind = (name) => ({ 'openinference.span.kind': name });

  test('numbered messages are sorted as numbers', () => {
    const messages = [10, 2, 1].flatMap((n) => [
      [`llm.input_messages.${n}.message.role`, 'user'],
      [`llm.input_messages.${n}.message.content`, `m${n}`],
    ]);
    expect(traceOf([span(['r', 0, 1], { ...kind('LLM'), ...Object.fromEntries(messages) })]).input).toBe('m10');
  });

  test('hidden content is a gap', () => {
    const hidden = { ...kind('TOOL'), 'input.value': '__REDACTED__', 'output.value': '__REDACTED__' };
    const trace = traceOf([span(['r', 0, 1], hidden)]);
    expect(trace.tools).toMatchObject([{ gaps: ['args', 'result'] }]);
    expect(trace.hints).toEqual([expect.stringContaining('OPENINFERENCE_HIDE_INPUTS')]);
  });

  test('smolagents names positional arguments, and answers through a tool', () => {
    const call = {
      'input.value': { args: ['ok'], kwargs: {} },
      'tool.parameters': { answer: {} },
      'output.value': 'ok',
    };
    const trace = traceOf([
      span(['r', 0, 9], { ...kind('AGENT'), 'input.value': { task: 'hi' } }),
      span(['1<r', 1, 2], { ...kind('TOOL'), 'tool.name': 'final_answer', ...call }),
    ]);
    expect(trace).toMatchObject({ input: 'hi', output: 'ok', tools: [{ args: { answer: 'ok' } }] });
  });

  test('OpenAI Agents: a hand-off is one step, and the next agent carries on the conversation', () => {
    const handed = [user('hi'), asks(['x', 'transfer_to_b']), gives('x', { assistant: 'b' })];
    const trace = traceOf([
      span(['r', 0, 20], kind('AGENT')),
      span(['a<r', 1, 5], { ...kind('AGENT'), 'graph.node.id': 'triage' }),
      model(['1<a', 1, 2], [user('hi')], handed[1]),
      span(['2<a', 3, 4], kind('TOOL'), { name: 'handoff to b' }),
      span(['b<r', 6, 19], { ...kind('AGENT'), 'graph.node.id': 'b' }),
      model(['3<b', 7, 8], handed, says('ok')),
      tool(['4<b', 9, 10], 'log'),
    ]);
    expect(trace.agent).toBe('triage');
    expect(outline(trace.steps)).toEqual(['user: hi', 'transfer_to_b ok 0', 'log ok 1', 'assistant: ok']);
  });
});

test("Langfuse's cached tokens count as input", () => {
  const details = { input: 10, input_cached_tokens: 90, output: 5, total: 105 };
  const fields = { 'langfuse.observation.type': 'generation', 'langfuse.observation.usage_details': details };
  expect(describeSpan(span(['r', 0, 1], fields))).toMatchObject({ inputTokens: 100, outputTokens: 5 });
});

test('a call that the SDK interrupted has an unknown effect, and is no failure', () => {
  const attributes = { 'gen_ai.tool.name': 'refund', 'error.type': 'Interrupted' };
  expect(outline(traceOf([span(['1', 0, 1], attributes, { statusCode: 2 })]).tools)).toEqual(['refund unknown 0']);
});
