import { types } from 'node:util';
import { type Span, trace } from '@opentelemetry/api';
import type { Recording } from './recording.js';
import { type AnyFunction, isThenable } from './wrap.js';

/** A person's answer about a call; `waiting` when there is none yet; `not-needed` when this call may run unasked. */
export type Decision = boolean | { approved: boolean; by?: string } | 'waiting' | 'not-needed';

/** What is needed to make a held call again. */
export interface HeldCall {
  tool: string;
  args: unknown;
  callId?: string;
}

const APPROVAL = 'tracegrade.approval';

/** Thrown in place of a result by a call that did not run, because it was denied or still waits. */
export class ApprovalError extends Error {
  override readonly name = 'ApprovalError';

  constructor(
    readonly status: 'waiting' | 'denied',
    readonly call: HeldCall,
    readonly by?: string,
  ) {
    super(status === 'waiting' ? `${call.tool} is waiting for approval.` : `${call.tool} was denied, and did not run.`);
  }
}

/** The spans of the calls that were themselves denied or made to wait. */
const held = new WeakSet<Span>();

export function isPause(error: unknown): error is ApprovalError {
  return error instanceof ApprovalError && error.status === 'waiting';
}

/** Ends the span of a tool that threw. Being denied or made to wait is no failure. */
export function endThrownCall(recording: Recording, error: unknown): void {
  if (held.has(recording.span)) recording.end();
  // A tool around the waiting call, such as a sub-agent's, waits too. `waiting` would say that its own approval is
  // asked for, so it gets the error type by which frameworks mark a pause.
  else recording.fail(isPause(error) ? { name: 'ApprovalRequired', message: error.message } : error);
}

/** A stand-in for `run` that asks `decide` first. It is called inside the tool's span, where it notes the answer. */
export function withApproval<Args extends unknown[]>(
  run: AnyFunction,
  decide: (...given: Args) => unknown,
  describe: (given: Args) => HeldCall,
  returnsPromise = false,
): AnyFunction {
  function ask(given: Args): PromiseLike<void> | undefined {
    const span = trace.getActiveSpan();
    const obey = (decision: unknown): undefined => {
      const { state, by } = stateOf(decision);
      span?.setAttributes({ [APPROVAL]: state, [`${APPROVAL}.by`]: by });
      if (state === 'approved' || state === 'not-needed') return;
      if (span) held.add(span);
      throw new ApprovalError(state, describe(given), by);
    };
    const refuse = (error: unknown): never => {
      // Any other status would tell rules that the tool ran without approval.
      if (span && !held.has(span)) span.setAttribute(APPROVAL, 'denied');
      throw error;
    };
    // This stands if the process ends while the person thinks.
    span?.setAttribute(APPROVAL, 'waiting');
    try {
      const decision = decide(...given);
      return isThenable(decision) ? Promise.resolve(decision).then(obey).catch(refuse) : obey(decision);
    } catch (error) {
      return refuse(error);
    }
  }

  if (types.isGeneratorFunction(run) && types.isAsyncFunction(run)) {
    return async function* (this: unknown, ...given: Args) {
      await ask(given);
      return yield* run.apply(this, given);
    };
  }
  function gated(this: unknown, ...given: Args): unknown {
    const asked = ask(given);
    return asked ? asked.then(() => run.apply(this, given)) : run.apply(this, given);
  }
  if (!returnsPromise && !types.isAsyncFunction(run)) return gated;
  // The caller of an async function expects a rejection, and not a throw.
  return async function (this: unknown, ...given: Args) {
    return gated.apply(this, given);
  };
}

/** Only a plain yes runs a tool: the text "no" is truthy, and a forgotten `return` is no answer. */
function stateOf(decision: unknown): { state: 'approved' | 'denied' | 'waiting' | 'not-needed'; by?: string } {
  if (decision === 'waiting' || decision === 'not-needed') return { state: decision };
  const { approved, by } = typeof decision === 'boolean' ? { approved: decision } : Object(decision);
  if (typeof approved !== 'boolean') {
    throw new TypeError("A tool's `approval` must give true, false, { approved, by }, 'waiting' or 'not-needed'.");
  }
  return { state: approved ? 'approved' : 'denied', by: by === undefined || by === null ? undefined : String(by) };
}
