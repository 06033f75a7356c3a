import { ROOT_CONTEXT, SpanStatusCode, trace } from '@opentelemetry/api';
import { OTLPLogExporter as GrpcLogs } from '@opentelemetry/exporter-logs-otlp-grpc';
import { OTLPLogExporter as JsonLogs } from '@opentelemetry/exporter-logs-otlp-http';
import { OTLPLogExporter as ProtoLogs } from '@opentelemetry/exporter-logs-otlp-proto';
import { OTLPMetricExporter as GrpcMetrics } from '@opentelemetry/exporter-metrics-otlp-grpc';
import { OTLPMetricExporter as JsonMetrics } from '@opentelemetry/exporter-metrics-otlp-http';
import { OTLPTraceExporter as GrpcTraces } from '@opentelemetry/exporter-trace-otlp-grpc';
import { OTLPTraceExporter as JsonTraces } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtoTraces } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchLogRecordProcessor, LoggerProvider } from '@opentelemetry/sdk-logs';
import { MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import Fastify from 'fastify';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createBatcher, otlpRoutes, startGrpc } from './index.js';

const REMOTE = { traceId: 'ab'.repeat(16), spanId: 'cd'.repeat(8), traceFlags: 1, isRemote: true };
const CALLER = trace.setSpanContext(ROOT_CONTEXT, REMOTE);

async function start(transport, signal, failures = 0) {
  const [stored, statuses] = [[], []];
  const sink = createBatcher({
    async write(evidence) {
      if (statuses.length < failures) throw new Error('down');
      stored.push(...evidence);
    },
  });
  const options = { sink, onRequest: ({ statusCode }) => statuses.push(statusCode) };
  const address = { host: '127.0.0.1', port: 0 };
  const app = Fastify({ forceCloseConnections: true });
  if (transport === 'grpc') {
    const server = await startGrpc({ ...address, ...options, log: app.log });
    onTestFinished(() => server.close());
    return { stored, statuses, url: `http://127.0.0.1:${server.port}` };
  }
  onTestFinished(() => app.close());
  return { stored, statuses, url: `${await app.register(otlpRoutes, options).listen(address)}/v1/${signal}` };
}

describe.each([
  ['json', JsonTraces, JsonLogs],
  ['protobuf', ProtoTraces, ProtoLogs],
  ['grpc', GrpcTraces, GrpcLogs],
])('the real %s exporters', (transport, Traces, Logs) => {
  async function sendSpan(config) {
    const provider = new BasicTracerProvider({ spanProcessors: [new BatchSpanProcessor(new Traces(config))] });
    const attributes = { text: '退款 ✓', count: -3, amount: 59.9, off: false, list: ['a', null], unknown: Number.NaN };
    const options = { attributes, startTime: [1_700_000_000, 123_456_789], links: [{ context: REMOTE }] };
    const span = provider.getTracer('shop').startSpan('refund', options, CALLER);
    span.addEvent('retry', { attempt: 2 }).setStatus({ code: SpanStatusCode.ERROR, message: 'timeout' });
    span.end([1_700_000_001, 0]);
    await provider.shutdown();
    return span.spanContext().spanId;
  }

  it.each(['none', 'gzip'])('deliver a span whole, with compression %s', async (compression) => {
    const { url, stored } = await start(transport, 'traces');
    const spanId = await sendSpan({ url, compression });
    expect(stored).toEqual([
      {
        type: 'span',
        traceId: REMOTE.traceId,
        spanId,
        parentId: REMOTE.spanId,
        remoteParent: true,
        name: 'refund',
        kind: 1,
        startUs: 1_700_000_000_123_456,
        endUs: 1_700_000_001_000_000,
        statusCode: 2,
        statusMessage: 'timeout',
        attributes: { text: '退款 ✓', count: -3, amount: 59.9, off: false, list: ['a', null], unknown: null },
        events: [{ name: 'retry', timeUs: expect.any(Number), attributes: { attempt: 2 } }],
        links: [{ traceId: REMOTE.traceId, spanId: REMOTE.spanId, attributes: {} }],
        scope: 'shop',
        resource: expect.objectContaining({ 'telemetry.sdk.language': 'nodejs' }),
      },
    ]);
  });

  it('get through once the store is back', async () => {
    const { url, stored, statuses } = await start(transport, 'traces', 1);
    // JavaScript's gRPC exporter has no retry of its own.
    if (transport === 'grpc') await expect(sendSpan({ url })).rejects.toThrow('UNAVAILABLE');
    await sendSpan({ url });
    expect([statuses, stored.length]).toEqual([[503, 200], 1]);
  });

  it('deliver the log records that belong to a trace', async () => {
    const { url, stored, statuses } = await start(transport, 'logs');
    const provider = new LoggerProvider({ processors: [new BatchLogRecordProcessor({ exporter: new Logs({ url }) })] });
    const body = { message: { tool_calls: [{ id: 'call_1' }] } };
    provider.getLogger('shop').emit({ body: 'starting' });
    provider.getLogger('shop').emit({ eventName: 'gen_ai.choice', body, attributes: { n: 1 }, context: CALLER });
    await provider.shutdown();
    expect(statuses).toEqual([200]);
    expect(stored).toMatchObject([
      {
        type: 'log',
        traceId: REMOTE.traceId,
        spanId: REMOTE.spanId,
        name: 'gen_ai.choice',
        body,
        attributes: { n: 1 },
      },
    ]);
  });
});

it.each([
  ['json', JsonMetrics],
  ['grpc', GrpcMetrics],
])('the real %s metrics exporter does not retry', async (transport, Metrics) => {
  const { url, stored, statuses } = await start(transport, 'metrics');
  const provider = new MeterProvider({
    readers: [new PeriodicExportingMetricReader({ exporter: new Metrics({ url }) })],
  });
  provider.getMeter('shop').createCounter('refunds').add(1);
  await provider.shutdown();
  expect([statuses, stored]).toEqual([[200], []]);
});
