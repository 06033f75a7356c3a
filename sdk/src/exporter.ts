import type { SpanContext } from '@opentelemetry/api';
import type { tracing } from '@opentelemetry/sdk-node';

export type ReadableSpan = tracing.ReadableSpan;
export type SpanExporter = tracing.SpanExporter;

/** What the `OTEL_EXPORTER_OTLP_*` variables leave open. */
export interface Destination {
  url?: string;
  headers?: Record<string, string>;
  timeoutMillis?: number;
}

/** A span as plain data, which can go to another thread. */
export type PortableSpan = Omit<ReadableSpan, 'spanContext' | 'resource'> & {
  context: SpanContext;
  resource: Pick<ReadableSpan['resource'], 'attributes' | 'schemaUrl'>;
};

/** Reads `OTEL_EXPORTER_OTLP_<name>`, or its twin for traces alone. */
export function otlpVariable(name: string): string | undefined {
  return (
    process.env[`OTEL_EXPORTER_OTLP_TRACES_${name}`]?.trim() ||
    process.env[`OTEL_EXPORTER_OTLP_${name}`]?.trim() ||
    undefined
  );
}

export function createExporter(destination: Destination): SpanExporter {
  const protocol = otlpVariable('PROTOCOL');
  const { OTLPTraceExporter } =
    protocol === 'grpc'
      ? require('@opentelemetry/exporter-trace-otlp-grpc')
      : protocol === 'http/protobuf'
        ? require('@opentelemetry/exporter-trace-otlp-proto')
        : require('@opentelemetry/exporter-trace-otlp-http');
  return new OTLPTraceExporter(destination);
}

export function exportSpans(exporter: SpanExporter, spans: ReadableSpan[]): Promise<void> {
  return new Promise((resolve, reject) =>
    exporter.export(spans, ({ code, error }) => (code === 0 ? resolve() : reject(error))),
  );
}

export function toPortable(spans: ReadableSpan[]): PortableSpan[] {
  const bare = ({ traceId, spanId, traceFlags, isRemote }: SpanContext): SpanContext => ({
    traceId,
    spanId,
    traceFlags,
    isRemote,
  });
  // Exporters group spans by the identity of their resource.
  const resources = new Map(
    spans.map(({ resource }) => [resource, { attributes: resource.attributes, schemaUrl: resource.schemaUrl }]),
  );
  return spans.map((span) => ({
    context: bare(span.spanContext()),
    parentSpanContext: span.parentSpanContext && bare(span.parentSpanContext),
    links: span.links.map((link) => ({ ...link, context: bare(link.context) })),
    resource: resources.get(span.resource) ?? { attributes: {} },
    instrumentationScope: span.instrumentationScope,
    name: span.name,
    kind: span.kind,
    startTime: span.startTime,
    endTime: span.endTime,
    duration: span.duration,
    ended: span.ended,
    status: span.status,
    attributes: span.attributes,
    events: span.events,
    droppedAttributesCount: span.droppedAttributesCount,
    droppedEventsCount: span.droppedEventsCount,
    droppedLinksCount: span.droppedLinksCount,
  }));
}

export function revive(spans: PortableSpan[]): ReadableSpan[] {
  return spans.map((span) => ({
    ...span,
    resource: span.resource as ReadableSpan['resource'],
    spanContext: () => span.context,
  }));
}
