import type { Json, JsonObject } from '../../trace/index.js';
import { isObject } from '../../trace/index.js';
import { LIMITS, OtlpError } from './limits.js';
import { isLong, type Message, textOf } from './scalars.js';

const CUT_ATTRIBUTE = 'tracegrade.cut';
// biome-ignore lint/suspicious/noControlCharactersInRegex: text has no controls but white space and colour codes
const NOT_TEXT = /[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f\ufffd]+/g;
/** Fewer random bytes, such as an id, may be mostly text by chance. */
const SHORTEST_PACKED = 33;
const NONE: readonly unknown[] = [];

export function listOf(value: unknown, field: string): readonly unknown[] {
  if (Array.isArray(value)) return value;
  if (value == null) return NONE;
  throw new OtlpError(`"${field}" must be a list.`);
}

export function messageOf(value: unknown, field: string): Message {
  if (isObject(value)) return value;
  if (value == null) return {};
  throw new OtlpError(`"${field}" must be an object.`);
}

/** Turns OTLP's AnyValue into plain JSON within the limits, and remembers which attributes had to be cut. */
export class ValueReader {
  /** How many values were cut in all. */
  cuts = 0;
  private cutNames: string[] = [];

  attributes(list: unknown): JsonObject {
    return this.map(list, 0);
  }

  /** Reads a value that is no attribute, such as a log's body, as if it were one called `name`. */
  named(name: string, value: unknown): Json {
    const before = this.cuts;
    const json = this.value(value, 0);
    if (this.cuts > before) this.cutNames.push(name);
    return json;
  }

  /** Lists in `attributes` what was cut since the last call, beside whatever the sender says that it cut. */
  markCuts(attributes: JsonObject): void {
    if (this.cutNames.length === 0) return;
    const bySender = attributes[CUT_ATTRIBUTE];
    attributes[CUT_ATTRIBUTE] = [...new Set([...(Array.isArray(bySender) ? bySender : []), ...this.cutNames])];
    this.cutNames = [];
  }

  text(value: unknown): string {
    if (typeof value !== 'string' || value.length <= LIMITS.textLength) return textOf(value);
    this.cuts++;
    return textOf(value.slice(0, LIMITS.textLength));
  }

  private map(list: unknown, depth: number): JsonObject {
    const map: JsonObject = {};
    for (const item of listOf(list, 'attributes')) {
      const pair = messageOf(item, 'attributes[]');
      const key = this.text(pair.key);
      const value = depth === 0 ? this.named(key, pair.value) : this.value(pair.value, depth);
      if (key !== '__proto__') map[key] = value;
      else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
    }
    return map;
  }

  private value(raw: unknown, depth: number): Json {
    const any = messageOf(raw, 'value');
    if (any.stringValue != null) return this.text(scalar(any.stringValue));
    if (any.intValue != null) return integerOf(any.intValue);
    if (any.doubleValue != null) return doubleOf(any.doubleValue);
    if (any.boolValue != null) return any.boolValue === true || any.boolValue === 'true';
    if (any.bytesValue != null) return this.text(readBytes(scalar(any.bytesValue), 'base64'));
    if (any.bytesHex != null) return this.text(readBytes(scalar(any.bytesHex), 'hex'));
    if (any.arrayValue == null && any.kvlistValue == null) return null;
    if (depth >= LIMITS.valueDepth) {
      this.cuts++;
      return null;
    }
    if (any.kvlistValue != null) return this.map(messageOf(any.kvlistValue, 'kvlistValue').values, depth + 1);
    return listOf(messageOf(any.arrayValue, 'arrayValue').values, 'values').map((item) => this.value(item, depth + 1));
  }
}

function scalar(value: unknown): string {
  if (typeof value === 'object') throw new OtlpError('A "stringValue" or "bytesValue" must be a string.');
  return String(value);
}

/**
 * Bytes that are text, such as a request's body, become that text: as base64 they would hide a secret from masking, and
 * their content from rules. So do bytes that are mostly text, such as a packed message. Others become base64.
 */
function readBytes(spelled: string, encoding: 'base64' | 'hex'): string {
  const bytes = Buffer.from(spelled, encoding);
  const text = bytes.toString('utf8');
  const unreadable = text.length - text.replace(NOT_TEXT, '').length;
  const isText = unreadable === 0 || (text.length >= SHORTEST_PACKED && unreadable <= text.length / 4);
  if (isText) return text;
  return encoding === 'base64' ? spelled : bytes.toString('base64');
}

function integerOf(value: unknown): Json {
  if (isLong(value)) {
    const near = value.high * 2 ** 32 + (value.low >>> 0);
    return Number.isSafeInteger(near) ? near : String((BigInt(value.high) << 32n) + BigInt(value.low >>> 0));
  }
  if (typeof value === 'string' && !Number.isSafeInteger(Number(value)) && /^-?\d{1,40}$/.test(value)) {
    return String(BigInt(value));
  }
  return doubleOf(value);
}

function doubleOf(value: unknown): number | null {
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  // Adding zero turns -0, which JSON.stringify does not keep, into 0.
  return typeof number === 'number' && Number.isFinite(number) ? number + 0 : null;
}
