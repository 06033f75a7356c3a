import type { Step, Trace } from '../../trace/index.js';
import { cached, type FunctionScope } from './scope.js';
import { countBelow, doubtEarlierSteps, horizonOf, lacks, timelineOf } from './timeline.js';
import { matches } from './values.js';

type Speaker = 'user' | 'assistant';

const messagesOf = cached((trace: Trace): Record<Speaker, Step[]> => {
  const timeline = timelineOf(trace);
  return {
    user: timeline.filter(({ kind }) => kind === 'user'),
    assistant: timeline.filter(({ kind }) => kind === 'assistant'),
  };
});

function messagesBy(trace: Trace, speaker: unknown): Step[] {
  return messagesOf(trace)[speaker === 'assistant' ? 'assistant' : 'user'];
}

function textOrDoubt(scope: FunctionScope, message: Step): string | undefined {
  if (lacks(message, 'text')) scope.unknown(`the text of a message of the ${message.kind} is missing`);
  return message.text;
}

/** `$lastSaid(speaker)`: the text of that side's newest message before the step. */
export function lastSaid(scope: FunctionScope, speaker?: unknown): string | undefined {
  const messages = messagesBy(scope.trace, speaker);
  const message = messages[countBelow(messages, horizonOf(scope)) - 1];
  if (message) return textOrDoubt(scope, message);
  doubtEarlierSteps(scope);
  return undefined;
}

/** How far a search for one pattern has come, so that each message is read once however many steps ask. */
interface Search {
  read: number;
  found?: Step;
  gap?: Step;
}

const searchesOf = cached((_: Step[]) => new Map<unknown, Search>());

/** `$said(speaker, pattern)`: whether any message of that side before the step matches. */
export function said(scope: FunctionScope, speaker: unknown, pattern: unknown): boolean {
  const messages = messagesBy(scope.trace, speaker);
  const searches = searchesOf(messages);
  const key = Array.isArray(pattern) && pattern.every((one) => typeof one === 'string') ? pattern.join('\n') : pattern;
  const search = searches.get(key) ?? { read: 0 };
  searches.set(key, search);
  const horizon = horizonOf(scope);
  for (
    let next = messages[search.read];
    next && !search.found && next.index < horizon;
    next = messages[++search.read]
  ) {
    if (matches(next.text, pattern)) search.found = next;
    else if (lacks(next, 'text')) search.gap ??= next;
  }
  if (search.found && search.found.index < horizon) return true;
  if (search.gap && search.gap.index < horizon) textOrDoubt(scope, search.gap);
  else doubtEarlierSteps(scope);
  return false;
}

const AGREES =
  /\b(?:yes|yeah|yep|yup|sure|ok|okay|alright|confirm(?:ed)?|agreed?|approved?|proceed|go ahead|go (?:with|for)|do (?:it|that|so)|please do|let['’]s do|sounds (?:good|great|fine)|looks (?:good|right)|that works|that['’]s (?:right|fine|correct)|correct|absolutely)\b|^\s*y\s*$|是的|好的|好啊|好吧|可以|确认|确定|同意|没问题|没错|继续|就这样|^\s*[是好对行嗯]\s*$/i;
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
