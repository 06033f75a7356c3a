import type { Step, Trace } from '../../trace/index.js';

export interface FunctionScope {
  trace: Trace;
  /** The step under test; absent in a check of the whole trace. */
  step?: Step;
  /** Says that the answer rests on evidence that is missing, which makes the check unknown. */
  unknown(reason: string): void;
}

/** Synchronous and total: an argument of an odd type gives a neutral answer, never an error. */
export type RuleFunction = (scope: FunctionScope, ...args: unknown[]) => unknown;

interface Store<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The map's value for a key, made on first use. */
export function entryOf<Key, Value>(store: Store<Key, Value>, key: Key, create: (key: Key) => NoInfer<Value>): Value {
  let value = store.get(key);
  if (value === undefined) {
    value = create(key);
    store.set(key, value);
  }
  return value;
}

/** Builds an index on first use and keeps it for as long as its subject lives. */
export function cached<Subject extends object, Index>(build: (subject: Subject) => Index): (subject: Subject) => Index {
  const indexes = new WeakMap<Subject, Index>();
  return (subject) => entryOf(indexes, subject, build);
}

const SHORT_TRACE = 64;

/**
 * Like `cached`. Traces are graded one after the other, and a weak entry costs the collector more than a short trace's
 * index costs to build, so of short traces only the last is remembered.
 */
export function perTrace<Index>(build: (trace: Trace) => Index): (trace: Trace) => Index {
  const ofLong = cached(build);
  let last: { trace: Trace; index: Index } | undefined;
  return (trace) => {
    if (last?.trace === trace) return last.index;
    if (trace.steps.length + (trace.history?.length ?? 0) > SHORT_TRACE) return ofLong(trace);
    last = { trace, index: build(trace) };
    return last.index;
  };
}
