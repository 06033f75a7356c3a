import { Readable } from 'node:stream';
import { types } from 'node:util';
import { type Context, context } from '@opentelemetry/api';

export interface StreamListener {
  chunk(chunk: unknown): void;
  /** `isWhole` is false when the reader stopped early, or the stream could not be watched. */
  end(isWhole: boolean, returned?: unknown): void;
  fail(error: unknown): void;
}

type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;
type Advance = (value?: unknown) => IteratorResult<unknown> | Promise<IteratorResult<unknown>>;

export function isStream(value: unknown): value is AsyncIterable<unknown> | Generator {
  return (
    typeof value === 'object' && value !== null && (Symbol.asyncIterator in value || types.isGeneratorObject(value))
  );
}

/**
 * Watches a stream as its owner reads it, and never reads ahead. The result is the same object, except that a web
 * stream, which hides its readers, is replaced by another.
 */
export function watch(stream: object, within: Context, listener: StreamListener): object {
  if (stream instanceof ReadableStream && !stream.locked) return watchWebStream(stream, within, listener);
  if (!Object.isExtensible(stream) || stream instanceof ReadableStream) listener.end(false);
  else if (stream instanceof Readable) watchNodeStream(stream, listener);
  else if ('next' in stream) watchIterator(stream as AnyIterator, within, listener);
  else {
    const iterate = (stream as AsyncIterable<unknown>)[Symbol.asyncIterator];
    override(stream, Symbol.asyncIterator, () => watchIterator(iterate.call(stream), within, listener));
  }
  return stream;
}

export function override(object: object, key: PropertyKey, value: unknown): void {
  Reflect.defineProperty(object, key, { value, configurable: true, writable: true });
}

function watchIterator(iterator: AnyIterator, within: Context, listener: StreamListener): AnyIterator {
  const fail = (error: unknown): never => {
    listener.fail(error);
    throw error;
  };
  for (const method of ['next', 'return', 'throw'] as const) {
    const original = iterator[method] as Advance | undefined;
    if (!original) continue;
    const report = (step: IteratorResult<unknown>): IteratorResult<unknown> => {
      if (step.done) listener.end(method === 'next', step.value);
      else listener.chunk(step.value);
      return step;
    };
    override(iterator, method, (value?: unknown) => {
      try {
        // A generator's body runs in its reader's context, where its tool calls would lose their turn.
        const step = context.with(within, original, iterator, value);
        return 'then' in step ? step.then(report, fail) : report(step);
      } catch (error) {
        return fail(error);
      }
    });
  }
  return iterator;
}

function watchWebStream(stream: ReadableStream, within: Context, listener: StreamListener): ReadableStream {
  const reader = stream.getReader();
  return new ReadableStream(
    {
      async pull(controller) {
        const { done, value } = await context
          .with(within, () => reader.read())
          .catch((error: unknown) => {
            listener.fail(error);
            throw error;
          });
        if (done) {
          listener.end(true);
          controller.close();
        } else {
          listener.chunk(value);
          controller.enqueue(value);
        }
      },
      cancel(reason) {
        listener.end(false);
        return reader.cancel(reason);
      },
    },
    { highWaterMark: 0 },
  );
}

/** A `data` listener would start the flow, and an `error` listener would hide a failure from its owner. */
function watchNodeStream(stream: Readable, listener: StreamListener): void {
  const emit: (event: string, ...args: unknown[]) => boolean = stream.emit.bind(stream);
  override(stream, 'emit', (event: string, ...args: unknown[]) => {
    if (event === 'data') listener.chunk(args[0]);
    else if (event === 'error') listener.fail(args[0]);
    else if (event === 'end' || event === 'close') listener.end(event === 'end');
    return emit(event, ...args);
  });
}
