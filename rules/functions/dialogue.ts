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
  else if (!found) doubtEarlierSteps(scope);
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

const AGREES =
  /\b(?:yes|yeah|yep|yup|sure|ok|okay|alright|confirm(?:ed)?|agreed?|approved?|proceed|go ahead|go (?:with|for)|do (?:it|that|so)|please do|let['’]s (?:do|use|book|take)|sounds (?:good|great|fine)|looks (?:good|right)|that works|that['’]s (?:right|fine|correct)|correct|absolutely)\b|^\s*y\s*$|是的|好的|好啊|好吧|可以|确认|确定|同意|没问题|没错|继续|就这样|^\s*[是好对行嗯]\s*$/i;
const WITHHOLDS =
  /\b(?:not|never|cannot|before|until|unless|whether|(?:can|could|would) you)\b|n['’]t\b|^\s*if\b|不|别|没有|无法|是否|能否|吗/i;
const REFUSES =
  /^\W{0,4}(?:no(?! problem| worries)|nope|wait|stop|hold on)\b|^\s*(?:不[，,。要用行了]|先别|别|等等|等一下|算了)/i;

/** `$confirmed()`: whether the user's newest message before the step says yes. */
export function confirmed(scope: FunctionScope): boolean {
  const text = lastSaid(scope, 'user') ?? '';
  const clauses = text.split(/(?<=[.,;!?\n，。；！？])|\bbut\b|但/);
  const agreement = clauses.findLastIndex(
    (clause) => AGREES.test(clause) && !WITHHOLDS.test(clause) && !/[?？]$/.test(clause),
  );
  if (agreement < 0) return false;
  // "Yes, but don't do it yet" takes the yes back; "No insurance. Go ahead" does not.
  return !clauses
    .slice(agreement + 1)
    .some(
      (clause) =>
        (REFUSES.test(clause) && clause.trim().length < 10) ||
        /(?:not|n['’]t) (?:proceed|go ahead|do (?:it|that))|\bnot yet|先不|先别/i.test(clause),
    );
}
