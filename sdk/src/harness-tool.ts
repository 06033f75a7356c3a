import { types } from 'node:util';
import { runBlocking } from './blocking.js';
import { Chunks, gather } from './chunks.js';
import { post } from './post.js';
import { serialize } from './serialize.js';
import { override } from './streams.js';
import { messageOf } from './warn.js';
import { type AnyFunction, isThenable } from './wrap.js';

interface Reply {
  result?: unknown;
  error?: string;
  /** The harness is recording: run the real tool, and send back what it gave under `id`. */
  passthrough?: true;
  id?: unknown;
}

type Ending = { result: unknown } | { error: string };

/** The harness has its own limit on a trial's time, and ends the process at it. */
const NO_LIMIT = Number.POSITIVE_INFINITY;

/** A stand-in for `run` that asks the harness at `url`, and gives its reply in the way that `run` gives results. */
export function harnessTool<F extends AnyFunction>(
  url: string,
  run: F,
  argsOf: (given: Parameters<F>) => unknown,
  returnsPromise = false,
): AnyFunction {
  const ask = (given: Parameters<F>): Promise<Reply> => post(url, jsonOf(argsOf(given)));
  const askNow = (given: Parameters<F>): Reply => runBlocking('post', [url, jsonOf(argsOf(given))], NO_LIMIT) as Reply;
  // Blocking, so that the harness has the result before the agent can act on it or exit.
  const report = ({ id }: Reply, ending: Ending): void => {
    runBlocking('post', [`${url}/recorded`, jsonOf({ id, ...ending })], NO_LIMIT);
  };

  function answer(reply: Reply, runReal: () => unknown): unknown {
    if (!reply.passthrough) return resultOf(reply);
    const succeed = (result: unknown): unknown => {
      report(reply, { result: result ?? null });
      return result;
    };
    const fail = (error: unknown): never => {
      report(reply, { error: messageOf(error) });
      throw error;
    };
    let result: unknown;
    try {
      result = runReal();
    } catch (error) {
      return fail(error);
    }
    return isThenable(result) ? result.then(succeed, fail) : succeed(result);
  }

  if (types.isGeneratorFunction(run)) {
    if (types.isAsyncFunction(run)) {
      return async function* (this: unknown, ...given: Parameters<F>) {
        yield* chunksOf(await answer(await ask(given), () => gather(run.apply(this, given))));
      };
    }
    return function* (this: unknown, ...given: Parameters<F>) {
      yield* chunksOf(answer(askNow(given), () => Chunks.of(run.apply(this, given))));
    };
  }
  if (returnsPromise || types.isAsyncFunction(run)) {
    return async function (this: unknown, ...given: Parameters<F>) {
      return answer(await ask(given), () => run.apply(this, given));
    };
  }
  // Whether this one returns a promise cannot be known without running it. A plain value serves `await` as well.
  return function (this: unknown, ...given: Parameters<F>) {
    return answer(askNow(given), () => (run as AnyFunction).apply(this, given));
  };
}

function resultOf({ result, error }: Reply): unknown {
  if (error !== undefined) throw new Error(error);
  // A trace holds JSON text as parsed data, so a caller that expects the text must still be able to parse it.
  if (typeof result === 'object' && result !== null && !Object.hasOwn(result, 'toString')) {
    override(result, 'toString', () => JSON.stringify(result));
  }
  return result;
}

function chunksOf(result: unknown): unknown[] {
  return Array.isArray(result) ? result : [result];
}

function jsonOf(value: unknown): string {
  return typeof value === 'string' ? JSON.stringify(value) : serialize(value, NO_LIMIT).text;
}
