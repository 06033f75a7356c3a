import { SpanKind } from '@opentelemetry/api';
import { type Decision, endThrownCall, type HeldCall, withApproval } from './approval.js';
import { harnessTool } from './harness-tool.js';
import { activeTurn, Recording } from './recording.js';
import { TOOLS_URL } from './settings.js';
import { type AnyFunction, type Call, wrap } from './wrap.js';

export interface ToolOptions<F extends AnyFunction = AnyFunction> {
  /** What rules see as `args`. Default: the one object that the tool takes, else the list of its arguments. */
  args?: (...args: Parameters<F>) => unknown;
  /** The model's id for this call. Default: the `toolCallId` or `toolCall` that a framework passes along. */
  callId?: (...args: Parameters<F>) => string | undefined;
  /** Whether the tool changes anything. Default: what rule files declare, else a guess from its name. */
  effect?: 'read' | 'write' | 'unknown';
  /**
   * Asked before each call. One that is denied or waits does not run, and throws an `ApprovalError`. Only an
   * asynchronous tool can wait for a promise.
   */
  approval?: (...args: Parameters<F>) => Decision | (ReturnType<F> extends Awaitable ? PromiseLike<Decision> : never);
  /** For trials and approvals: the tool returns a promise, although it is not declared `async`. Default: false. */
  returnsPromise?: boolean;
}

type Awaitable = PromiseLike<unknown> | AsyncGenerator;

const ARGUMENTS = 'gen_ai.tool.call.arguments';
const RESULT = 'gen_ai.tool.call.result';
/** Frameworks pass a tool their own state, with one of these, after its arguments. */
const FRAMEWORK_KEYS = ['toolCallId', 'toolCall', 'abortSignal', 'signal', 'configurable', 'runtimeContext', 'usage'];

/** Records each call of `run` as a step named `name`. In a trial the harness answers, and `run` is not called. */
export function tool<F extends AnyFunction>(name: string, run: F, options: ToolOptions<F> = {}): F {
  const spanName = `execute_tool ${name}`;
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': name,
    ...(options.effect && { 'tracegrade.effect': options.effect }),
  };
  const argsOf = (given: Parameters<F>): unknown => (options.args ? options.args(...given) : defaultArgs(given));
  const callIdOf = (given: Parameters<F>): string | undefined =>
    options.callId ? options.callId(...given) : frameworkCallId(given);

  function begin(given: Parameters<F>): Call {
    const turn = activeTurn();
    const recording = new Recording(spanName, SpanKind.INTERNAL, attributes);
    recording.attempt(ARGUMENTS, () => {
      const args = argsOf(given);
      const callId = callIdOf(given);
      recording.set(ARGUMENTS, args);
      if (callId) recording.span.setAttribute('gen_ai.tool.call.id', callId);
      turn?.pending.set(recording, { name, args, callId });
    });
    return {
      recording,
      resultAttribute: RESULT,
      succeed: (result) => recording.set(RESULT, result),
      fail: (error) => endThrownCall(recording, error),
      settle: () => turn?.pending.delete(recording),
    };
  }

  const { approval, returnsPromise } = options;
  const body = TOOLS_URL ? harnessTool(`${TOOLS_URL}/${encodeURIComponent(name)}`, run, argsOf, returnsPromise) : run;
  if (!approval) return wrap(run, begin, body);
  const describe = (given: Parameters<F>): HeldCall => ({ tool: name, args: argsOf(given), callId: callIdOf(given) });
  return wrap(run, begin, withApproval(body, approval, describe, returnsPromise));
}

function defaultArgs(given: unknown[]): unknown {
  const [first, second] = given;
  if (given.length === 0) return {};
  const isAlone = second === undefined || (isObject(second) && FRAMEWORK_KEYS.some((key) => key in second));
  return isAlone && isObject(first) ? first : isAlone && given.length < 3 ? [first] : given;
}

function frameworkCallId(given: unknown[]): string | undefined {
  if (given.length < 2) return undefined;
  const { toolCallId, toolCall } = Object(given.at(-1));
  return toolCallId ?? toolCall?.callId ?? toolCall?.id;
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
