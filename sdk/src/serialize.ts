/** Characters in one recorded value. */
export const DEFAULT_MAX_LENGTH = 500_000;
const MAX_DEPTH = 50;
/** What a number, or the punctuation around a value, is taken to cost. */
const OVERHEAD = 6;

export interface Serialized {
  text: string;
  /** Whether some of the value is missing from the text. */
  isCut: boolean;
}

/** A string as it is, anything else as JSON. It never throws, and its work is bounded by `maxLength`. */
export function serialize(value: unknown, maxLength: number): Serialized {
  if (typeof value === 'string') return { text: shorten(value, maxLength), isCut: value.length > maxLength };
  try {
    if (roomAfter(value, maxLength, 0) >= 0) return { text: JSON.stringify(value) ?? 'null', isCut: false };
    const copier = new Copier(maxLength);
    return { text: JSON.stringify(copier.copy(value)) ?? 'null', isCut: copier.isCut };
  } catch {
    return { text: '"[unreadable]"', isCut: true };
  }
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function shorten(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, Math.max(0, length)).toWellFormed();
}

/** Negative when the value is too large, or is anything but plain data. */
function roomAfter(value: unknown, room: number, depth: number): number {
  if (typeof value === 'string') return room - value.length - OVERHEAD;
  if (typeof value !== 'object' || value === null) {
    return typeof value === 'bigint' || typeof value === 'function' ? -1 : room - OVERHEAD;
  }
  if (depth >= MAX_DEPTH) return -1;
  let left = room - OVERHEAD;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length && left >= 0; i++) left = roomAfter(value[i], left, depth + 1);
    return left;
  }
  if (!isPlainObject(value)) return -1;
  for (const key in value) {
    left = roomAfter(value[key], left - key.length, depth + 1);
    if (left < 0) break;
  }
  return left;
}

/** Makes plain data of a value, as far as its room goes. */
class Copier {
  isCut = false;
  private readonly ancestors: object[] = [];

  constructor(private room: number) {}

  copy(original: unknown): unknown {
    if (ArrayBuffer.isView(original)) return this.omit(`${original.byteLength} bytes`);
    const toJSON = (original as { toJSON?: unknown } | undefined)?.toJSON;
    const value: unknown = typeof toJSON === 'function' ? toJSON.call(original) : original;
    this.room -= OVERHEAD;
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (typeof value === 'function') return this.ancestors.length === 0 ? this.omit('function') : undefined;
    if (typeof value === 'string') {
      const text = shorten(value, this.room);
      this.isCut ||= text !== value;
      this.room -= text.length;
      return text;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (this.ancestors.includes(value)) return this.omit('circular');
    if (this.ancestors.length >= MAX_DEPTH) return this.omit('too deep');
    this.ancestors.push(value);
    const copy = this.copyObject(value);
    this.ancestors.pop();
    return copy;
  }

  private copyObject(value: object): unknown {
    if (Array.isArray(value) || value instanceof Set)
      return Array.from(this.whileRoom(value), (item) => this.copy(item));
    if (value instanceof Error) return { error: this.copy(value.message) };
    if (value instanceof Map) return this.copyFields(value.keys(), (key) => value.get(key));
    const type = Object.prototype.toString.call(value).slice(8, -1);
    const keys = Object.keys(value);
    // A response, a promise or a stream keeps its content where JSON cannot see it.
    if (Symbol.asyncIterator in value || (keys.length === 0 && !isPlainObject(value))) return this.omit(type);
    return this.copyFields(keys, (key) => Reflect.get(value, key));
  }

  private copyFields<K>(keys: Iterable<K>, read: (key: K) => unknown): object {
    const copy: Record<string, unknown> = Object.create(null);
    for (const key of this.whileRoom(keys)) copy[String(this.copy(String(key)))] = this.copy(read(key));
    return copy;
  }

  private *whileRoom<T>(items: Iterable<T>): Generator<T> {
    for (const item of items) {
      if (this.room <= 0) {
        this.isCut = true;
        return;
      }
      yield item;
    }
  }

  private omit(reason: string): string {
    this.isCut = true;
    return `[${reason}]`;
  }
}
