import type { Step } from '../../trace/index.js';
import { entryOf, type FunctionScope, perTrace } from './scope.js';
import { countBelow, doubtEarlierSteps, horizonOf, lacks, timelineOf } from './timeline.js';
import { matches } from './values.js';

const listsOf = perTrace(() => ({ user: new Map<unknown, Step[]>(), assistant: new Map<unknown, Step[]>() }));
const UNREADABLE = Symbol('messages whose text is missing');

/** One side's newest message before the step, of those that pass a test. Each test reads the trace once. */
function newest(scope: FunctionScope, speaker: unknown, key: unknown, test: (step: Step) => boolean): Step | undefined {
  const kind = speaker === 'assistant' ? 'assistant' : 'user';
  const messages = entryOf(listsOf(scope.trace)[kind], key, () =>
    timelineOf(scope.trace).filter((step) => step.kind === kind && test(step)),
  );
  return messages[countBelow(messages, horizonOf(scope)) - 1];
}

function newestMatch(scope: FunctionScope, speaker: unknown, pattern: unknown): Step | undefined {
  const isTexts = Array.isArray(pattern) && pattern.every((one) => typeof one === 'string');
  const key = isTexts ? JSON.stringify(pattern) : pattern;
  return newest(scope, speaker, key, ({ text }) => pattern === undefined || matches(text, pattern));
}

/** Makes the check unknown when a message after `found` could have been the one. */
function doubtAfter(scope: FunctionScope, speaker: unknown, found: Step | undefined): void {
  const gapped = newest(scope, speaker, UNREADABLE, (step) => lacks(step, 'text'));
  if (gapped && (!found || gapped.index >= found.index))
    scope.unknown(`the text of a message of the ${gapped.kind} is missing`);
  else if (!found || scope.trace.gaps.includes('steps')) doubtEarlierSteps(scope);
}

/** `$lastSaid(speaker, pattern?)`: the text of that side's newest message before the step, of those that match. */
export function lastSaid(scope: FunctionScope, speaker?: unknown, pattern?: unknown): string | undefined {
  const message = newestMatch(scope, speaker, pattern);
  doubtAfter(scope, speaker, message);
  return message?.text;
}

/** `$said(speaker, pattern)`: whether any message of that side before the step matches. */
export function said(scope: FunctionScope, speaker: unknown, pattern: unknown): boolean {
  if (pattern === undefined) return false;
  const message = newestMatch(scope, speaker, pattern);
  if (!message) doubtAfter(scope, speaker, message);
  return message !== undefined;
}
