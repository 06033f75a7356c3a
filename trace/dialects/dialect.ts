import type { Span, SpanFacts } from '../evidence.js';
import type { Failure, Item } from '../messages/index.js';
import type { Json, ToolDefinition } from '../types.js';

export type Role = SpanFacts['role'];
type Reader<T> = (span: Span) => T | undefined;

/**
 * How one family of libraries records an agent. A reader gives undefined for what the span does not hold. The log
 * records of a span are among its events.
 */
export interface Dialect {
  /** Undefined when the span is not in this dialect. It runs on every span at ingest, as do the next five. */
  role: Reader<Role>;
  agent: Reader<string>;
  tool: Reader<string>;
  model: Reader<string>;
  conversationId: Reader<string>;
  tokens: Reader<{ input: number | undefined; output: number | undefined }>;
  failure: Reader<Failure>;
  /** Of a tool span. */
  callId: Reader<string>;
  args: Reader<Json>;
  /** The span holds only some of the arguments. */
  omitsArgs: Reader<boolean>;
  result: Reader<Json>;
  /** The call was put off, refused or cut short, so the end of its span is not the end of the call. */
  unended: Reader<boolean>;
  /** The span is one stage of its parent's call, so that its failure is the call's. */
  failsParent: Reader<boolean>;
  /** The tool's result is the agent's answer. */
  answers: Reader<boolean>;
  /** Of a model span, an agent span, or a span that wraps the run. */
  input: Reader<Item[]>;
  output: Reader<Item[]>;
  system: Reader<string>;
  definitions: Reader<ToolDefinition[]>;
  finishReason: Reader<string>;
  /** What to do so that the library records content, as the end of a sentence. */
  contentSetting: string;
}

/** A dialect that asks `base` for whatever its own readers do not find, since libraries mix conventions on one span. */
export function extend(base: Dialect, own: Partial<Dialect> & Pick<Dialect, 'role'>): Dialect {
  const readers = Object.entries(own).map(([name, read]) => {
    if (name === 'role' || typeof read !== 'function') return [name, read];
    const fallback = base[name as keyof Dialect] as Reader<unknown>;
    return [name, (span: Span) => read(span) ?? fallback(span)];
  });
  return { ...base, ...Object.fromEntries(readers) };
}
