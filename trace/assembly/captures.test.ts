import { existsSync, readdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { declare } from '../../rules/index.js';
import { assembleAll, readCapture } from '../fixtures/captures.js';
import { outline, traceOf } from '../fixtures/spans.js';
import { linkTurns } from './index.js';

const FIXTURES = new URL('../fixtures/', import.meta.url);
const NAMES = readdirSync(FIXTURES).flatMap((file) => file.match(/^([\w-]+)\.otlp\.json$/)?.[1] ?? []);
const PARTIAL = ['openinference-openai-long', 'openinference-openai-noroot', 'otel-openai-default'];
const INPUT = 'Please refund order A-1001, it arrived broken.';
const OUTPUT = 'Your refund of 59.90 has been issued.';
const CALLS = [
  {
    tool: 'query_order',
    args: { order_id: 'A-1001' },
    result: { order_id: 'A-1001', amount: 59.9, status: 'delivered' },
    status: 'ok',
  },
  {
    tool: 'refund_apply',
    args: { order_id: 'A-1001', amount: 59.9 },
    status: 'timeout',
    error: expect.stringMatching(/^(Error: )?upstream timeout$/),
  },
];

describe.each(NAMES.filter((name) => !PARTIAL.includes(name)))('%s', (name) => {
  const evidence = readCapture(name);
  const entries = assembleAll(evidence);

  test('gives the run as it happened', () => {
    const [{ trace, gradable }] = entries;
    expect([entries.length, gradable]).toEqual([1, true]);
    expect(trace).toMatchObject({ agent: 'refund-agent', system: 'You are a support agent.', gaps: [] });
    expect(trace).toMatchObject({ input: INPUT, output: OUTPUT, tokens: { input: 450, output: 57 }, tools: CALLS });
    expect(outline(trace.steps)).toEqual([
      `user: ${INPUT}`,
      'query_order ok 0',
      'refund_apply timeout 1',
      `assistant: ${OUTPUT}`,
    ]);
    expect(trace.conversationId).toBe(/^otel-openai|^openllmetry-legacy/.test(name) ? undefined : 'conv-42');
    expect(trace.steps.flatMap((step) => step.gaps ?? [])).toEqual([]);
    expect(trace.hints).toBeUndefined();
  });

  test('is ordered by its messages when every span has the same times', () => {
    const tied = evidence.map((piece) => (piece.type === 'span' ? { ...piece, startUs: 1000, endUs: 1000 } : piece));
    expect(outline(traceOf(tied).steps)).toEqual(outline(entries[0].trace.steps));
  });
});

test.each(NAMES.filter((name) => existsSync(new URL(`${name}.otlp.pb`, FIXTURES))))(
  '%s is the same from protobuf',
  (name) => {
    expect(assembleAll(readCapture(name, 'protobuf'))).toEqual(assembleAll(readCapture(name)));
  },
);

describe.each(NAMES)('%s', (name) => {
  const evidence = readCapture(name);
  const entries = assembleAll(evidence);

  test('is the same in any order, with any duplicates', () => {
    const resent = fc.subarray(evidence).chain((again) => {
      const all = [...evidence, ...structuredClone(again)];
      return fc.shuffledSubarray(all, { minLength: all.length });
    });
    fc.assert(
      fc.property(resent, (shuffled) => void expect(assembleAll(shuffled)).toEqual(entries)),
      { seed: 1, numRuns: 20 },
    );
  });

  test('never shows a call twice while only some of its spans have arrived', () => {
    const [spans, logs] = ['span', 'log'].map((type) => evidence.filter((piece) => piece.type === type));
    fc.assert(
      fc.property(fc.subarray(spans), (part) => {
        for (const { trace } of assembleAll([...part, ...logs])) {
          const tools = [...(trace.history ?? []), ...trace.steps].flatMap((step) => step.tool ?? []);
          expect(tools).toEqual([...new Set(tools)]);
        }
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});

test('attributes that were dropped leave the calls in the raw request, and a gap for the answer', () => {
  const trace = traceOf(readCapture('openinference-openai-long'));
  expect(trace).toMatchObject({ input: INPUT, tools: CALLS, gaps: ['output'] });
  expect([trace.output, trace.tokens, trace.history.length]).toEqual([undefined, undefined, 60]);
  expect(trace.hints).toEqual([expect.stringContaining('OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT')]);
});

test('without content capture, calls keep their names and the hint names the setting', () => {
  const trace = traceOf(readCapture('otel-openai-default'));
  const tools = CALLS.map(({ tool }) => ({ tool, gaps: ['args', 'result'] }));
  expect(trace).toMatchObject({ tools, gaps: ['input', 'output'], tokens: { input: 450, output: 57 } });
  expect(trace.hints).toEqual([expect.stringContaining('OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT')]);
});

test('spans whose logs have not arrived have every gap', () => {
  const trace = traceOf(readCapture('otel-openai').filter(({ type }) => type === 'span'));
  expect(trace).toMatchObject({ tools: [], gaps: ['steps', 'input', 'output'] });
});

test('model calls that are traces of their own show each call once, and later ones see its result', () => {
  const traces = linkTurns(assembleAll(readCapture('openinference-openai-noroot')).map(({ trace }) => trace));
  expect(traces.map(({ steps }) => outline(steps))).toEqual([
    [`user: ${INPUT}`, 'query_order unknown 0'],
    ['refund_apply unknown 0'],
    [`assistant: ${OUTPUT}`],
  ]);
  expect(traces.map(({ gaps }) => gaps)).toEqual([['steps', 'output'], ['steps', 'output'], ['steps']]);
  expect(declare(traces[2]).history).toMatchObject([{ text: INPUT }, ...CALLS]);
  expect(traces[2].history.flatMap((step) => step.gaps ?? [])).toEqual([]);
});
