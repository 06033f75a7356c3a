import protobuf from 'protobufjs';
import { otlpRequest, type WireSpan } from '../test/spans.js';
import { inChunks, MARKER } from './workload.js';

export type Encoding = 'json' | 'protobuf';

export interface Request {
  body: Buffer;
  spans: number;
  encoding: Encoding;
}

const REQUEST = protobuf
  .parse(`syntax = "proto3";
    message Request { repeated ResourceSpans resourceSpans = 1; }
    message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
    message Resource { repeated Pair attributes = 1; }
    message ScopeSpans { repeated Span spans = 2; }
    message Span {
      bytes traceId = 1; bytes spanId = 2; bytes parentSpanId = 4; string name = 5; int32 kind = 6;
      fixed64 startTimeUnixNano = 7; fixed64 endTimeUnixNano = 8; repeated Pair attributes = 9; Status status = 15;
    }
    message Status { string message = 2; int32 code = 3; }
    message Pair { string key = 1; Value value = 2; }
    message Value { oneof value { string stringValue = 1; int64 intValue = 3; } }`)
  .root.lookupType('Request');

export function encodeRequest(spans: WireSpan[], encoding: Encoding, resource?: Record<string, string>): Request {
  if (encoding === 'json') {
    return { body: Buffer.from(JSON.stringify(otlpRequest(spans, resource))), spans: spans.length, encoding };
  }
  const bytes = (id = ''): never => Buffer.from(id, 'hex') as never;
  const binary = spans.map((span) => ({
    ...span,
    traceId: bytes(span.traceId),
    spanId: bytes(span.spanId),
    parentSpanId: bytes(span.parentSpanId),
  }));
  const body = Buffer.from(REQUEST.encode(REQUEST.fromObject(otlpRequest(binary, resource))).finish());
  return { body, spans: spans.length, encoding };
}

let passes = 0;

/**
 * Prepared requests, served round and round with new ids on each pass, so that making the load costs next to nothing.
 * A run that stops after a multiple of 3 requests of 512 spans leaves no trace in half.
 */
export function endless(
  spans: WireSpan[],
  size: number,
  encoding: Encoding,
  resource?: Record<string, string>,
): () => Request {
  const prepared = inChunks(spans, size).map((chunk) => {
    const request = encodeRequest(chunk, encoding, resource);
    return { request, text: offsetsOf(request.body, 'latin1'), binary: offsetsOf(request.body, 'hex') };
  });
  let sent = 0;
  let fresh = '';
  return () => {
    if (sent % prepared.length === 0) fresh = (++passes).toString(16).padStart(MARKER.length, '0');
    const { request, text, binary } = prepared[sent++ % prepared.length] as (typeof prepared)[number];
    const body = Buffer.from(request.body);
    for (const offset of text) body.write(fresh, offset, 'latin1');
    for (const offset of binary) body.write(fresh, offset, 'hex');
    return { ...request, body };
  };
}

function offsetsOf(body: Buffer, form: 'latin1' | 'hex'): number[] {
  const marker = Buffer.from(MARKER, form);
  const offsets: number[] = [];
  for (let at = body.indexOf(marker); at >= 0; at = body.indexOf(marker, at + marker.length)) offsets.push(at);
  return offsets;
}
