import { createOpenAI } from '@ai-sdk/openai';
import { OpenAIInstrumentation } from '@arizeai/openinference-instrumentation-openai';
import { context, trace } from '@opentelemetry/api';
import { OTLPTraceExporter as GrpcExporter } from '@opentelemetry/exporter-trace-otlp-grpc';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { node, resources, tracing } from '@opentelemetry/sdk-node';
import { generateText, jsonSchema, stepCountIs, streamText, tool } from 'ai';
import Fastify from 'fastify';
import OpenAI from 'openai';
import { afterAll, describe, expect, test } from 'vitest';
import { otlpRoutes, startGrpc } from '../../collector/index.js';
import { assembleAll } from '../../trace/fixtures/captures.js';
import { linkTurns } from '../../trace/index.js';
import { startMockModel } from './mock-model.js';
import { ANSWERS, createTools, PARAMETERS, REQUESTS, SYSTEM } from './scenario.js';

const received = [];
const sink = { write: async (evidence) => void received.push(...evidence) };
const collector = Fastify({ forceCloseConnections: true }).register(otlpRoutes, { sink });
const instrumentation = new OpenAIInstrumentation();
instrumentation.manuallyInstrument(OpenAI);
const model = await startMockModel();
const url = `${await collector.listen({ host: '127.0.0.1', port: 0 })}/v1/traces`;
const grpc = await startGrpc({ sink, host: '127.0.0.1', port: 0 });

afterAll(() => Promise.all([model.close(), collector.close(), grpc.close()]));

const EXPORTERS = {
  'HTTP JSON': () => new JsonExporter({ url }),
  'HTTP protobuf': () => new ProtobufExporter({ url }),
  gRPC: () => new GrpcExporter({ url: `http://127.0.0.1:${grpc.port}` }),
};

async function record(exporter, converse) {
  const provider = new node.NodeTracerProvider({
    resource: resources.resourceFromAttributes({ 'service.name': 'support' }),
    spanProcessors: [new tracing.BatchSpanProcessor(exporter)],
  });
  provider.register({ propagator: null });
  instrumentation.setTracerProvider(provider);
  await converse(provider.getTracer('app'));
  await provider.shutdown();
  trace.disable();
  context.disable();
  return linkTurns(assembleAll(received.splice(0)).map((entry) => entry.trace));
}

const withVercel = (run) => async (tracer) => {
  const tools = Object.entries(createTools()).map(([name, execute]) => [
    name,
    tool({ inputSchema: jsonSchema(PARAMETERS), execute }),
  ]);
  const messages = [];
  for (const content of REQUESTS) {
    messages.push({ role: 'user', content });
    const result = await run({
      model: createOpenAI({ baseURL: model.url, apiKey: 'none' }).chat('mock'),
      system: SYSTEM,
      messages,
      tools: Object.fromEntries(tools),
      stopWhen: stepCountIs(9),
      experimental_telemetry: { isEnabled: true, tracer, metadata: { sessionId: 'conv-1' } },
    });
    await result.consumeStream?.();
    messages.push(...(await result.response).messages);
  }
};

async function withOpenInference(tracer) {
  const client = new OpenAI({ baseURL: model.url, apiKey: 'none' });
  const functions = createTools();
  const tools = Object.keys(functions).map((name) => ({
    type: 'function',
    function: { name, parameters: PARAMETERS },
  }));
  const messages = [{ role: 'system', content: SYSTEM }];
  const runCall = async ({ id, function: { name, arguments: args } }) => ({
    role: 'tool',
    tool_call_id: id,
    content: await functions[name](JSON.parse(args)).then(JSON.stringify, String),
  });
  for (const content of REQUESTS) {
    await tracer.startActiveSpan('request', { attributes: { 'session.id': 'conv-1' } }, async (span) => {
      messages.push({ role: 'user', content });
      while (messages.at(-1).role !== 'assistant') {
        const { message } = (await client.chat.completions.create({ model: 'mock', messages, tools })).choices[0];
        messages.push(message, ...(await Promise.all(message.tool_calls?.map(runCall) ?? [])));
      }
      span.end();
    });
  }
}

const callsOf = (steps) =>
  steps.filter((step) => step.tool).map(({ callId, tool, args, status }) => [callId, tool, args.order_id, status]);

const FIRST_CALLS = [
  ['call_1', 'query_order', 'A-1001', 'ok'],
  ['call_2', 'query_order', 'A-1002', 'ok'],
  ['call_3', 'refund_apply', 'A-1001', 'timeout'],
  ['call_4', 'refund_apply', 'A-1001', 'ok'],
];

describe.each([
  ['Vercel AI SDK generateText', withVercel(generateText)],
  ['Vercel AI SDK streamText', withVercel(streamText)],
  ['OpenInference for OpenAI', withOpenInference],
])('%s', (_library, converse) => {
  test.each(Object.keys(EXPORTERS))('gives two turns with parallel calls and a retry over %s', async (transport) => {
    const turns = await record(EXPORTERS[transport](), converse);
    const [first, second] = turns;
    const common = { service: 'support', conversationId: 'conv-1', system: SYSTEM, gaps: [] };
    expect(turns).toMatchObject([
      { ...common, input: REQUESTS[0], output: ANSWERS[0], tokens: { input: 400, output: 40 } },
      { ...common, input: REQUESTS[1], output: ANSWERS[1], tokens: { input: 200, output: 20 } },
    ]);
    expect(callsOf(first.steps)).toEqual(FIRST_CALLS);
    expect(first.tools.map((step) => step.round)).toEqual([0, 0, 1, 2]);
    expect(first.tools[1].result).toEqual({ order_id: 'A-1002', amount: 12 });
    expect(first.toolDefinitions.map(({ name }) => name)).toEqual(['query_order', 'refund_apply']);
    expect(callsOf(second.steps)).toEqual([['call_5', 'refund_apply', 'A-1002', 'ok']]);
    expect(callsOf(second.history)).toEqual(FIRST_CALLS);
    expect(second.history).toHaveLength(first.steps.length);
  });
});
