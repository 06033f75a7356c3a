import { asHistory, numberSteps } from '../messages/index.js';
import { toolCalls } from '../selections.js';
import type { Step, Trace } from '../types.js';
import { decide, dropGap, isSameCall } from './approvals.js';

/** How many steps at the end of a history belong to the turn that its last request began. */
export function sinceRequest(history: readonly Step[]): number {
  return (
    history.length -
    Math.max(
      history.findLastIndex(({ kind }) => kind === 'user'),
      0,
    )
  );
}

const callOf = ({ callId: id, tool: name = '', args }: Step) => ({ id, name, args });

/**
 * A turn with the calls that waited in earlier turns, as they were settled. It takes those calls out of `open`, and
 * lists them as `settled`: the turn's own steps now stand for them.
 */
export function settle(turn: Trace, open: Step[]): { trace: Trace; settled: Step[] } {
  const settled: Step[] = [];
  if (open.length === 0) return { trace: turn, settled };
  const takeTwin = (step: Step): Step | undefined => {
    const at = step.kind === 'tool' ? open.findIndex((one) => isSameCall(callOf(one), callOf(step))) : -1;
    const [twin] = at === -1 ? [] : open.splice(at, 1);
    if (twin) settled.push(twin);
    return twin;
  };

  const own = turn.steps.map((step) => ({ ...step }));
  for (const step of own) {
    const twin = takeTwin(step);
    if (twin?.gated === false) dropGap(step, 'approval');
    // After a new request, the same call is a new one.
    if (
      twin?.gated &&
      turn.resumes !== undefined &&
      !step.approval &&
      step.status !== 'waiting' &&
      step.status !== 'unknown'
    ) {
      decide(step, { approved: true });
    }
  }
  // A call that the prompt answers, and that did not run here, was refused or was run by the application.
  const history = turn.history ?? [];
  const told = new Map<Step, Step>();
  for (const step of history.slice(history.length - (turn.resumes ?? 0)).toReversed()) {
    const twin = takeTwin(step);
    if (!twin) continue;
    const call = { ...step, round: -1, ...(twin.agent !== undefined && { agent: twin.agent }) };
    if (twin.gated && !call.approval) decide(call, { approved: false });
    told.set(step, call);
  }
  if (settled.length === 0) return { trace: turn, settled };

  const steps = numberSteps([...[...told.values()].reverse(), ...own]);
  if (told.size > 0) for (const step of toolCalls(steps)) step.round = (step.round ?? -1) + 1;
  const trace = { ...turn, steps, tools: toolCalls(steps) };
  if (told.size > 0) trace.history = asHistory(history.filter((step) => !told.has(step)));
  return { trace, settled };
}
