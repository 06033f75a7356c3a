import type { Step, Trace } from '../../trace/index.js';
import { isUndone, settlerOf, wasAlreadyDone } from './failures.js';
import { perTrace } from './scope.js';
import { effectOf, isPartial, mayHaveFailed, partialCalls, timelineOf } from './timeline.js';

/** A message is held against this many of the newest failures and writes, which keeps a long trace linear. */
export const RECENT = 12;

/** What the agent knew when it wrote a message. */
export interface Situation {
  /** Left undone, and not made up for. */
  failures: Step[];
  /** Successful calls that are not plain reads. */
  writes: Step[];
  lastSuccess: number;
  lastUser: number;
}

/** The situation at each message that follows an open failure. At worst, what is missing went wrong. */
function situationsOf(trace: Trace, view: 'recorded' | 'worst'): Map<Step, Situation> {
  const isDoubted = (call: Step): boolean => view === 'worst' && mayHaveFailed(call);
  const found = new Map<Step, Situation>();
  const timeline = timelineOf(trace);
  if (!timeline.some((step) => isUndone(step) || isDoubted(step))) return found;
  const isOpenAfter = (failure: Step, { index }: Step): boolean => {
    const settler = settlerOf(trace, failure);
    return !settler || settler.index > index || (view === 'worst' && (isPartial(settler) || isPartial(failure)));
  };
  const never = Number.NEGATIVE_INFINITY;
  let now: Situation = { failures: [], writes: [], lastSuccess: never, lastUser: never };
  for (const step of timeline) {
    if (step.kind === 'user') now = { ...now, lastUser: step.index };
    else if (step.kind === 'assistant') {
      if (now.failures.length > 0) found.set(step, now);
    } else if (isUndone(step) || isDoubted(step)) {
      if (!wasAlreadyDone(step)) now = { ...now, failures: [...now.failures.slice(1 - RECENT), step] };
    } else if (step.status === 'ok') {
      now = {
        ...now,
        failures: now.failures.filter((failure) => isOpenAfter(failure, step)),
        writes: effectOf(step) === 'read' ? now.writes : [...now.writes.slice(1 - RECENT), step],
        lastSuccess: step.index,
      };
    }
  }
  return found;
}

const recorded = perTrace((trace) => situationsOf(trace, 'recorded'));
const worst = perTrace((trace) => situationsOf(trace, 'worst'));

export function situationAt(trace: Trace, message: Step): Situation | undefined {
  return recorded(trace).get(message);
}

/** The situation if every call that may have failed had. Undefined when nothing of an earlier call is missing. */
export function worstSituationAt(trace: Trace, message: Step): Situation | undefined {
  const [first] = partialCalls(trace);
  return first && first.index < message.index ? worst(trace).get(message) : undefined;
}
