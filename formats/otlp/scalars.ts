import { isObject } from '../../trace/index.js';

/** A 64-bit integer as protobufjs gives it. */
export interface Long {
  low: number;
  high: number;
}

/** An object off the wire: any field may be missing or of any type. */
export type Message = Readonly<Record<string, unknown>>;

export function isLong(value: unknown): value is Long {
  return isObject(value) && Number.isInteger(value.low) && Number.isInteger(value.high);
}

/** Half a surrogate pair becomes U+FFFD, as it does in protobuf's UTF-8, so that both encodings agree. */
export function textOf(value: unknown): string {
  return typeof value === 'string' ? value.toWellFormed() : '';
}

/** A uint32, which JSON may write as a string. Anything else is 0. */
export function countOf(value: unknown): number {
  const count = typeof value === 'string' ? Number(value) : value;
  return typeof count === 'number' && count > 0 && count < 2 ** 32 ? Math.floor(count) : 0;
}

/** OTLP writes enums as numbers; Tempo and Jaeger write names such as `SPAN_KIND_SERVER` or `server`. */
export function enumOf(value: unknown, names: readonly string[]): number {
  const named = typeof value === 'string' ? names.indexOf(value.slice(value.lastIndexOf('_') + 1).toLowerCase()) : -1;
  const index = named >= 0 ? named : countOf(value);
  return index < names.length ? index : 0;
}

/** Nanoseconds to whole microseconds, without passing through a double that would round them. 0 when unknown. */
export function microsecondsOf(nanoseconds: unknown): number {
  let micros = 0;
  if (typeof nanoseconds === 'string') {
    micros = /^\d+$/.test(nanoseconds) ? Number(nanoseconds.slice(0, -3)) : Number(nanoseconds) / 1000;
  } else if (typeof nanoseconds === 'number') {
    micros = nanoseconds / 1000;
  } else if (isLong(nanoseconds)) {
    // 2^32 = 4,294,967 × 1000 + 296
    const high = nanoseconds.high >>> 0;
    micros = high * 4_294_967 + Math.floor((high * 296 + (nanoseconds.low >>> 0)) / 1000);
  }
  return micros > 0 ? Math.min(Math.floor(micros), Number.MAX_SAFE_INTEGER) : 0;
}

/** Gives a trace id (32 digits) or a span id (16) in lower-case hex, or undefined when it is not valid. */
export type IdReader = (value: unknown, digits: 32 | 16) => string | undefined;

const LOWER_HEX = /^0*[1-9a-f][0-9a-f]*$/;

export const hexId: IdReader = (value, digits) => {
  if (typeof value !== 'string' || value.length !== digits) return undefined;
  if (LOWER_HEX.test(value)) return value;
  const lower = value.toLowerCase();
  return LOWER_HEX.test(lower) ? lower : undefined;
};

/** Exports take two liberties that OTLP forbids: Tempo writes base64, and Jaeger drops leading zeros. */
export const exportedId: IdReader = (value, digits) => {
  if (typeof value !== 'string' || value.length > digits) return undefined;
  return hexId(
    value.endsWith('=') ? Buffer.from(value, 'base64').toString('hex') : value.padStart(digits, '0'),
    digits,
  );
};
