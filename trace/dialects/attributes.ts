import type { Span } from '../evidence.js';
import { isObject } from '../json.js';
import { label, parseContent } from '../messages/index.js';
import type { Json, JsonObject } from '../types.js';
import type { Dialect } from './dialect.js';

export function firstLabel(attributes: JsonObject, keys: readonly string[]): string | undefined {
  for (const key of keys) {
    const value = label(attributes[key]);
    if (value !== undefined) return value;
  }
  return undefined;
}

export function tokensOf(input: Json | undefined, output: Json | undefined): ReturnType<Dialect['tokens']> {
  return input === undefined && output === undefined ? undefined : { input: count(input), output: count(output) };
}

export function cacheTokensOf(read: Json | undefined, written: Json | undefined): ReturnType<Dialect['cacheTokens']> {
  return read === undefined && written === undefined
    ? undefined
    : { cached: count(read), cacheWritten: count(written) };
}

export function dollarsOf(value: Json | undefined): number | undefined {
  return typeof value === 'number' && value > 0 ? value : undefined;
}

/** A reader of `context`, for a library that puts the application's values under these prefixes. */
export function contextUnder(...prefixes: string[]): Dialect['context'] {
  return ({ attributes }, names) =>
    firstLabel(
      attributes,
      prefixes.flatMap((prefix) => names.map((name) => prefix + name)),
    );
}

function count(value: Json | undefined): number | undefined {
  const number = typeof value === 'string' && value !== '' ? Number(value) : value;
  return typeof number === 'number' && Number.isSafeInteger(number) && number >= 0 ? number : undefined;
}

export function eventNamed(span: Span, name: string): JsonObject | undefined {
  return span.events?.findLast((event) => event.name === name)?.attributes;
}

/** Gathers `prefix.N.field` attributes into one object for each N, in numeric order. Fields keep their dots. */
export function indexed(attributes: JsonObject, prefix: string): JsonObject[] {
  const elements = new Map<number, JsonObject>();
  for (const key in attributes) {
    if (!key.startsWith(prefix)) continue;
    const dot = key.indexOf('.', prefix.length);
    const index = dot === -1 ? Number.NaN : Number(key.slice(prefix.length, dot));
    if (Number.isNaN(index)) continue;
    const element: JsonObject = elements.get(index) ?? Object.create(null);
    element[key.slice(dot + 1)] = attributes[key] ?? null;
    elements.set(index, element);
  }
  return [...elements].sort(([a], [b]) => a - b).map(([, element]) => element);
}

/** An object without the fields that are undefined. */
export function defined(fields: Record<string, Json | undefined>): JsonObject {
  const object: JsonObject = {};
  for (const key in fields) if (fields[key] !== undefined) object[key] = fields[key];
  return object;
}

/** Decorators record a function's parameters as `{ args, kwargs }`. `schema` may name the positional ones. */
export function unwrapParameters(recorded: Json | undefined, schema?: Json): Json | undefined {
  if (typeof recorded !== 'string' || !recorded.includes('"kwargs"')) return recorded;
  const parsed = parseContent(recorded);
  if (!isObject(parsed) || !Array.isArray(parsed.args) || !isObject(parsed.kwargs)) return parsed;
  if (parsed.args.length === 0) return parsed.kwargs;
  const described = parseContent(schema);
  const properties = isObject(described) ? (described.properties ?? described) : undefined;
  const names = isObject(properties) ? Object.keys(properties) : [];
  if (names.length >= parsed.args.length && !isObject(parsed.args[0])) {
    return { ...Object.fromEntries(parsed.args.map((value, at) => [names[at], value])), ...parsed.kwargs };
  }
  const values = [...parsed.args, ...Object.values(parsed.kwargs)];
  return values.length === 1 ? values[0] : values;
}
