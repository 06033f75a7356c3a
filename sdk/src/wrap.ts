import { context } from '@opentelemetry/api';
import { Chunks, type Gatherer } from './chunks.js';
import type { Recording } from './recording.js';
import { settings } from './settings.js';
import { isStream, override, watch } from './streams.js';

// biome-ignore lint/suspicious/noExplicitAny: only `any` lets every function through with its own parameter types.
export type AnyFunction = (...args: any[]) => unknown;

/** One call of a wrapped function, as its wrapper records it. */
export interface Call {
  recording: Recording;
  /** The attribute that holds the result. */
  resultAttribute: string;
  /** Records the result. The span stays open until a promise that this returns has settled. */
  succeed(result: unknown): Promise<void> | undefined | void;
  /** Ends the span after a throw. Default: as a failure. */
  fail?(error: unknown): void;
  /** Runs just before the span ends, however the call went. */
  settle?(): void;
  gatherer?(): Gatherer;
}

/** A function like `original`, which runs `body` inside the span that `begin` starts. */
export function wrap<F extends AnyFunction>(
  original: F,
  begin: (args: Parameters<F>) => Call,
  body: AnyFunction = original,
): F {
  function wrapped(this: unknown, ...args: Parameters<F>): unknown {
    const call = begin(args);
    let result: unknown;
    try {
      result = context.with(call.recording.context, body, this, ...args);
    } catch (error) {
      return fail(call, error);
    }
    return isThenable(result) ? followPromise(call, result) : follow(call, result);
  }
  Object.defineProperties(wrapped, { name: { value: original.name }, length: { value: original.length } });
  return Object.assign(wrapped, original);
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === 'object' && value !== null && 'then' in value && typeof value.then === 'function';
}

function followPromise(call: Call, promise: PromiseLike<unknown>): unknown {
  const onValue = (value: unknown): unknown => follow(call, value);
  const onError = (error: unknown): never => fail(call, error);
  // The derived promise rejects too, so a rejection that the app ignores is still reported as unhandled.
  const isPlain: boolean = Object.getPrototypeOf(promise) === Promise.prototype && Object.keys(promise).length === 0;
  if (isPlain) return promise.then(onValue, onError);

  // Clients return promises with methods of their own, which the caller must still get.
  if (promise instanceof Promise) {
    const onSharedValue = (value: unknown): unknown =>
      value instanceof ReadableStream ? succeed(call, undefined, true) : onValue(value);
    promise.then(onSharedValue, (error) => recordFailure(call, error));
  } else {
    // A query builder runs each time that `then` is called, so only its owner may call it.
    const then = promise.then.bind(promise);
    override(promise, 'then', (resolve?: AnyFunction, reject?: AnyFunction) =>
      new Promise((settle, refuse) => context.with(call.recording.context, then, undefined, settle, refuse))
        .then(onValue, onError)
        .then(resolve, reject),
    );
  }
  return promise;
}

function follow(call: Call, result: unknown): unknown {
  if (!isStream(result)) {
    succeed(call, result, false);
    return result;
  }
  const gatherer = call.gatherer?.() ?? new Chunks(settings.maxValueLength);
  return watch(result, call.recording.context, {
    chunk: (chunk) => call.recording.attempt(call.resultAttribute, () => gatherer.add(chunk)),
    end: (isWhole, returned) => succeed(call, gatherer.value || returned, gatherer.isCut || !isWhole),
    fail: (error) => recordFailure(call, error),
  });
}

function succeed(call: Call, result: unknown, isCut: boolean): void {
  const { recording, resultAttribute } = call;
  if (isCut) recording.markCut(resultAttribute);
  try {
    const recorded = recording.span.isRecording() ? call.succeed(result) : undefined;
    if (recorded) {
      recorded.then(
        () => end(call),
        (error) => recordFailure(call, error),
      );
      return;
    }
  } catch {
    recording.markCut(resultAttribute);
  }
  end(call);
}

function end(call: Call): void {
  call.settle?.();
  call.recording.end();
}

function recordFailure(call: Call, error: unknown): void {
  call.settle?.();
  if (call.fail) call.fail(error);
  else call.recording.fail(error);
}

function fail(call: Call, error: unknown): never {
  recordFailure(call, error);
  throw error;
}
