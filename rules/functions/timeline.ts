import type { Step, Trace } from '../../trace/index.js';
import { reportsFailure } from './reported-failure.js';
import { type FunctionScope, perTrace } from './scope.js';

const joined = perTrace((trace): Step[] => [...(trace.history ?? []), ...trace.steps]);

/** The conversation so far: earlier turns, then this one. */
export function timelineOf(trace: Trace): Step[] {
  return trace.history?.length ? joined(trace) : trace.steps;
}

export function inParallel(a: Step, b: Step): boolean {
  return a.round !== undefined && a.round === b.round && a.kind === 'tool' && b.kind === 'tool';
}

export function hasFailed(step: Step): boolean {
  return step.status === 'error' || step.status === 'timeout' || reportsFailure(step);
}

export function hasSucceeded(step: Step): boolean {
  return step.status === 'ok' && !reportsFailure(step);
}

export function lacks(step: Step, field: 'args' | 'result' | 'text'): boolean {
  return step.gaps?.includes(field) === true;
}

const roundStarts = perTrace((trace): Map<number, number> => {
  const starts = new Map<number, number>();
  for (const { round, index } of trace.tools) if (round !== undefined && !starts.has(round)) starts.set(round, index);
  return starts;
});

/** The agent had seen the steps below this index when it took the scope's step. With no step, that is all of them. */
export function horizonOf({ trace, step }: FunctionScope): number {
  if (!step) return Number.POSITIVE_INFINITY;
  if (step.kind !== 'tool' || step.round === undefined) return step.index;
  if (trace.steps[step.index - 1]?.round !== step.round) return step.index;
  return roundStarts(trace).get(step.round) ?? step.index;
}

/** How many of the items, which are in the timeline's order, stand below an index. */
export function countBelow(items: readonly { index: number }[], index: number): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((items[middle]?.index ?? index) < index) low = middle + 1;
    else high = middle;
  }
  return low;
}

const firstGap = perTrace(
  (trace): Step | null =>
    timelineOf(trace).find((step) =>
      step.kind === 'user' ? lacks(step, 'text') : step.status === 'ok' && lacks(step, 'result'),
    ) ?? null,
);

/** For a conclusion that no step of some sort exists. */
export function doubtSteps(scope: FunctionScope): void {
  if (scope.trace.gaps.includes('steps')) scope.unknown('some steps are missing');
}

/** For a conclusion that no earlier step of some sort exists. */
export function doubtEarlierSteps(scope: FunctionScope): void {
  if (scope.trace.historyIncomplete) scope.unknown('some earlier turns are missing');
  else doubtSteps(scope);
}

/** For a conclusion that the agent had not been told something. */
export function doubtEarlierContent(scope: FunctionScope): void {
  const gap = firstGap(scope.trace);
  if (gap && gap.index < horizonOf(scope)) {
    scope.unknown(
      gap.kind === 'user' ? 'the text of a user message is missing' : `the result of ${gap.tool} is missing`,
    );
  } else doubtEarlierSteps(scope);
}
