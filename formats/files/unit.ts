import { inMib, LIMITS } from '../otlp/limits.js';

/** As much of a file as is decoded in one go: a record, a request, or a self-contained piece of a huge request. */
export interface Unit {
  encoding: 'json' | 'protobuf';
  bytes: Buffer;
  line?: number;
  /** Set on pieces, which count from 0 within their request. */
  piece?: number;
}

/** A stretch of a file that could not be cut into units. */
export interface Fault {
  fault: string;
  line?: number;
}

export const TOO_LARGE = `The record is over the limit of ${inMib(LIMITS.bodyBytes)}.`;
export const UNRECOGNISED =
  'Not a known format. Expected OTLP ("resourceSpans", "resourceLogs"), a Jaeger or Tempo export, ' +
  'a transcript ("messages") or a step list ("trace").';
