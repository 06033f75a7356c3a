import type { Encoding } from './decode.js';
import { writeProtobuf } from './protobuf.js';

const REJECTED_KEY = { traces: 'rejectedSpans', logs: 'rejectedLogRecords', metrics: 'rejectedDataPoints' };

export type Signal = keyof typeof REJECTED_KEY;

/** The body of a 200: empty, unless there is something to say in `partialSuccess`. */
export function encodeResponse(
  signal: Signal,
  { rejected, reason }: { rejected: number; reason?: string },
  encoding: Encoding,
): Buffer {
  if (reason === undefined) return Buffer.from(encoding === 'json' ? '{}' : '');
  if (encoding === 'protobuf') return writeProtobuf('Response', { partialSuccess: { rejected, errorMessage: reason } });
  return Buffer.from(
    JSON.stringify({ partialSuccess: { [REJECTED_KEY[signal]]: String(rejected), errorMessage: reason } }),
  );
}

/** The body of every 4xx and 5xx: a google.rpc.Status, whose `code` is one of gRPC's. */
export function encodeStatus(status: { code: number; message: string }, encoding: Encoding): Buffer {
  return encoding === 'json' ? Buffer.from(JSON.stringify(status)) : writeProtobuf('Status', status);
}
