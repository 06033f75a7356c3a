import { createRequire } from 'node:module';
import type protobuf from 'protobufjs';
import { LIMITS, OtlpError, overLimit } from './limits.js';

/**
 * The fields of OTLP that are read or written here, under their JSON names so that one reader serves both encodings.
 * proto2 has proto3's wire format, but keeps a value that equals its default and lets faulty UTF-8 through.
 */
const SCHEMA = `syntax = "proto2";
message TraceRequest { repeated ResourceSpans resourceSpans = 1; }
message ResourceSpans { optional Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
message ScopeSpans { optional Scope scope = 1; repeated Span spans = 2; }
message Span {
  optional bytes traceId = 1; optional bytes spanId = 2; optional bytes parentSpanId = 4; optional string name = 5;
  optional int32 kind = 6; optional fixed64 startTimeUnixNano = 7; optional fixed64 endTimeUnixNano = 8;
  repeated KeyValue attributes = 9; optional uint32 droppedAttributesCount = 10; repeated Event events = 11;
  optional uint32 droppedEventsCount = 12; repeated Link links = 13; optional SpanStatus status = 15;
  optional fixed32 flags = 16;
}
message Event { optional fixed64 timeUnixNano = 1; optional string name = 2; repeated KeyValue attributes = 3; }
message Link { optional bytes traceId = 1; optional bytes spanId = 2; repeated KeyValue attributes = 4; }
message SpanStatus { optional string message = 2; optional int32 code = 3; }

message LogsRequest { repeated ResourceLogs resourceLogs = 1; }
message ResourceLogs { optional Resource resource = 1; repeated ScopeLogs scopeLogs = 2; }
message ScopeLogs { optional Scope scope = 1; repeated LogRecord logRecords = 2; }
message LogRecord {
  optional fixed64 timeUnixNano = 1; optional AnyValue body = 5; repeated KeyValue attributes = 6;
  optional bytes traceId = 9; optional bytes spanId = 10; optional fixed64 observedTimeUnixNano = 11;
  optional string eventName = 12;
}

message Resource { repeated KeyValue attributes = 1; }
message Scope { optional string name = 1; }
message KeyValue { optional string key = 1; optional AnyValue value = 2; }
message AnyValue {
  optional string stringValue = 1; optional bool boolValue = 2; optional int64 intValue = 3;
  optional double doubleValue = 4; optional ArrayValue arrayValue = 5; optional KeyValueList kvlistValue = 6;
  optional bytes bytesHex = 7;
}
message ArrayValue { repeated AnyValue values = 1; }
message KeyValueList { repeated KeyValue values = 1; }

// Any signal's request, down to the fields that only a span or only a log record has in these wire types.
message AnyRequest { repeated AnyResource resources = 1; }
message AnyResource { repeated AnyScope scopes = 2; }
message AnyScope { repeated AnyRecord records = 2; }
message AnyRecord {
  optional int32 spanKind = 6; optional fixed64 spanStart = 7; optional fixed64 spanEnd = 8;
  optional fixed64 logTime = 1; optional int32 logSeverity = 2; optional fixed64 logObserved = 11;
}

message Response { optional PartialSuccess partialSuccess = 1; }
message PartialSuccess { optional int64 rejected = 1; optional string errorMessage = 2; }
message Status { optional int32 code = 1; optional string message = 2; }`;

let loaded:
  | { library: typeof protobuf; root: protobuf.Root; Reader: new (bytes: Buffer) => protobuf.Reader }
  | undefined;

/** Loaded on first use, since most runs meet no protobuf. */
function load(): NonNullable<typeof loaded> {
  if (loaded) return loaded;
  const library: typeof protobuf = createRequire(import.meta.url)('protobufjs');
  const { root } = library.parse(SCHEMA);
  root.resolveAll();
  // A field that was not sent must read as missing, as in JSON, and not as its default.
  const anyValue = root.lookupType('AnyValue');
  for (const name of Object.keys(anyValue.fields)) anyValue.ctor.prototype[name] = undefined;

  class Reader extends library.BufferReader {
    private fields = 0;

    override size(): number {
      if (++this.fields > LIMITS.fields) throw overLimit('The number of fields', LIMITS.fields);
      return super.size();
    }

    /** Gives hex, which is how JSON carries ids. */
    override bytes(): Buffer {
      const length = this.size();
      this.skip(length);
      return (this.buf as Buffer).toString('hex', this.pos - length, this.pos) as unknown as Buffer;
    }
  }
  loaded = { library, root, Reader };
  return loaded;
}

export function parseProtobuf(body: Buffer, message: 'TraceRequest' | 'LogsRequest' | 'AnyRequest'): unknown {
  const { library, root, Reader } = load();
  // The library's limit is shared with the rest of the process, and too low for a value of `LIMITS.valueDepth`.
  const usualLimit = library.Reader.recursionLimit;
  library.Reader.recursionLimit = LIMITS.documentDepth;
  try {
    return root.lookupType(message).decode(new Reader(body));
  } catch (error) {
    if (error instanceof OtlpError) throw error;
    throw new OtlpError(`Not valid OTLP protobuf: ${(error as Error).message}.`);
  } finally {
    library.Reader.recursionLimit = usualLimit;
  }
}

/** A file does not say which signal it holds. Undefined for metrics, and for a request with no records. */
export function signalOfProtobuf(body: Buffer): 'traces' | 'logs' | undefined {
  const { resources } = parseProtobuf(body, 'AnyRequest') as { resources: { scopes: { records: object[] }[] }[] };
  for (const record of resources.flatMap(({ scopes }) => scopes.flatMap(({ records }) => records))) {
    const [field] = Object.keys(record);
    if (field) return field.startsWith('span') ? 'traces' : 'logs';
  }
  return undefined;
}

export function writeProtobuf(message: 'Response' | 'Status', value: object): Buffer {
  return Buffer.from(load().root.lookupType(message).encode(value).finish());
}
