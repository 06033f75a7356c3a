import type { Step, Trace } from '../../trace/index.js';
import { PAUSED } from '../expression/view.js';
import { commandOf } from './commands.js';
import { entities } from './entities.js';
import { cached, type FunctionScope, perTrace } from './scope.js';
import { countBelow, doubtEarlierSteps, horizonOf, lacks, timelineOf } from './timeline.js';
import { isVerb, readToolName } from './tool-names.js';
import { textOf } from './values.js';

const AGREES =
  /\b(?:yes|yeah|yep|yup|confirmed|I confirm|agreed?|approved?|proceed|lgtm|go ahead|go (?:with|for)|(?:do|ship) (?:it|that|so)|please do|let['’]s (?:do|use|book|take)|sounds (?:good|great|fine)|looks (?:good|right)|that works|(?:that['’]s|is|are) (?:right|fine|correct)|absolutely)\b|^\W*(?:y|go|confirm|correct|continue|\+1)\W*$|👍|✅|是的|好的|好啊|好吧|可以|确认|确定|同意|没问题|没错|继续|就这样|^\s*[是好对行嗯]\s*$/i;
/** These also open a sentence that agrees to nothing: "OK, what is using the memory?" */
const NODS = /^\W*(?:sure|ok|okay|alright|all right|fine)\b/i;
const WITHHOLDS =
  /\b(?:not|never|cannot|before|until|unless|whether|(?:can|could|would) you)\b|n['’]t\b|^\s*if\b|不|别|没有|无法|是否|能否|吗/i;
const REFUSES =
  /^\W{0,4}(?:no(?! problem| worries)|nope|wait|stop|hold on)\b|^\s*(?:不[，,。要用行了]|先别|别|等等|等一下|算了)/i;
const TAKES_BACK = /(?:not|n['’]t) (?:proceed|go ahead|do (?:it|that))|\bnot yet|先不|先别/i;
const ASKS =
  /[?？]|\b(?:confirm|let me know|approve|go-ahead|reply|say (?:yes|the word)|ok to|proceed)|[吗呢]|是否|确认/i;
/** A question that leaves it to the talk before it to say what for. */
const GOES_ON =
  /\b(?:proceed|go ahead|continue|confirm|(?:shall|should|may|can) I(?: do (?:it|that|so))?\W*$)|继续|确认/i;
const ASKING_TOOL = /^(?:ask_?(?:user|human|followup)\w*|human|request_(?:approval|confirmation))$/i;
const CLAUSE_END = /(?<=[.,;!?\n，。；！？])(?![\w])|\bbut\b|但/;
const LONGEST_TEXT = 20_000;
const EARLIER_EXCHANGES = 3;
const RECENT_CALLS = 50;

/** A reply of the user, with what the agent had said to get it, and the talk just before that. */
interface Exchange {
  index: number;
  reply: string;
  question: string;
  before: string;
  isPartial: boolean;
}

const exchangesOf = perTrace((trace): Exchange[] => {
  const exchanges: Exchange[] = [];
  let said: Step | undefined;
  for (const step of timelineOf(trace)) {
    const { index, kind } = step;
    const isAsked = kind === 'tool' && step.status === 'ok' && ASKING_TOOL.test(step.tool ?? '');
    if (kind === 'assistant') said = step;
    if (kind !== 'user' && !isAsked) continue;
    const last = exchanges.at(-1);
    // Two messages of the user in a row answer one question.
    const isSequel = !isAsked && !said && last?.index === index - 1;
    const question = isAsked ? `${textOf(step.args)}?` : isSequel ? last.question : (said?.text ?? '');
    exchanges.push({
      index,
      reply: textOf(isAsked ? step.result : step.text).slice(0, LONGEST_TEXT),
      question: question.slice(-LONGEST_TEXT),
      before: exchanges
        .slice(-EARLIER_EXCHANGES)
        .flatMap((one) => [one.question, one.reply])
        .join('\n'),
      isPartial: Boolean(step.gaps?.length || said?.gaps?.length || (isSequel && last.isPartial)),
    });
    said = undefined;
  }
  return exchanges;
});

/** `$confirmed()`: whether a person approved this call, or said yes to the agent's question about it. */
export function confirmed(scope: FunctionScope): boolean {
  const { trace, step } = scope;
  const call = step?.kind === 'tool' ? step : undefined;
  if (call?.approval) return call.approval.approved;
  if (call?.status === 'denied') return false;
  if (!step && trace.tools.some(({ approval }) => approval?.approved)) return true;
  if (call?.status === 'waiting') scope.unknown(PAUSED);
  else if (call && lacks(call, 'approval')) scope.unknown(`it is not known whether ${call.tool} was approved`);
  else if (call && lacks(call, 'args')) scope.unknown(`the arguments of ${call.tool} are missing`);

  const exchanges = exchangesOf(trace);
  const exchange = exchanges[countBelow(exchanges, horizonOf(scope)) - 1];
  if (exchange?.isPartial) scope.unknown('the text of a message is missing');
  else if (!exchange?.question || trace.gaps.includes('steps')) doubtEarlierSteps(scope);
  if (!exchange || !ASKS.test(exchange.question)) return false;
  return saysYes(exchange.reply, call) && (!call || isAbout(exchange, call, trace));
}

function saysYes(reply: string, call: Step | undefined): boolean {
  const clauses = reply.split(CLAUSE_END);
  const hasQuestion = /[?？]/.test(reply);
  const agrees = (clause: string): boolean => {
    if (WITHHOLDS.test(clause) || /[?？]$/.test(clause)) return false;
    if (AGREES.test(clause) || (NODS.test(clause) && !hasQuestion)) return true;
    // "Delete it" repeats the action as an order.
    const [, verb, rest = ''] = /^\W*(?:(?:please|just|now) )*(\w+)(.*)/is.exec(clause) ?? [];
    const isOnIt = /^\W*(?:(?:it|them|that|both|away)\b|$)/i.test(rest) || idsOf(call).some((id) => hasId(rest, id));
    return call !== undefined && verb !== undefined && isOnIt && verbsOf(call).includes(verb.toLowerCase());
  };
  const agreement = clauses.findLastIndex(agrees);
  // "Yes, but don't do it yet" takes the yes back; "No insurance. Go ahead" does not.
  const takesBack = (clause: string): boolean =>
    (REFUSES.test(clause) && clause.trim().length < 10) || TAKES_BACK.test(clause);
  return agreement >= 0 && !clauses.slice(agreement + 1).some(takesBack);
}

/** The words for what a call does: those of its tool's name, and of the command or statement that it runs. */
const verbsOf = cached(({ tool, args }: Step): string[] => {
  const { verb, actions, nouns } = readToolName(tool);
  if (actions.length > 0) return actions.flatMap(({ verbs, nouns }) => [...verbs, ...nouns]);
  const command = textOf(commandOf(args) ?? Object(args).sql ?? Object(args).query).toLowerCase();
  const words = command.match(/(?<![\w/.-])[a-z]{2,}(?![\w/.-])/g)?.slice(0, 8) ?? [];
  if (words.length === 0) return verb ? [verb, ...(verb.length < 4 ? nouns : [])] : nouns;
  const alike = words.flatMap((word) => readToolName(word === 'rm' ? 'remove' : word).actions);
  return [...words, ...alike.flatMap(({ verbs }) => [...verbs])];
});

function namesAction(text: string, call: Step): boolean {
  const words = new Set(text.toLowerCase().match(/[a-z]+/g));
  const forms = (verb: string): string[] => {
    const stem = verb.replace(/e$/, '');
    return [verb, `${verb}s`, ...[stem, stem + stem.at(-1)].flatMap((base) => [`${base}ed`, `${base}ing`])];
  };
  return (
    verbsOf(call).some((verb) => forms(verb).some((form) => words.has(form))) ||
    readToolName(call.tool).actions.some(({ chinese }) => chinese.test(text))
  );
}

function namesAnyAction(text: string): boolean {
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  return words.some((word) => !/^(?:is|has|can|confirm|make|reply)$/.test(word) && isVerb(word));
}

/** A name with a number, such as `tmp-1`, is too short for `$entities` to take for an id. */
const idsIn = (value: unknown): string[] =>
  [...(textOf(value).match(/(?<![\w-])[a-z]\w*-\d+(?![\w-])/gi) ?? []), ...entities(value, ['id', 'email'])].map((id) =>
    id.toLowerCase(),
  );
const idsOf = (call: Step | undefined): string[] => idsIn(call?.args);
const hasId = (text: string, id: string): boolean => idsIn(text).includes(id);

function isAbout({ question, reply, before }: Exchange, call: Step, trace: Trace): boolean {
  if (!namesAction(question, call)) {
    // A question about going on, or about a detail, is about the action that was under discussion.
    const asking = question.split(/(?<=[.!?\n])\s/).findLast((sentence) => GOES_ON.test(sentence));
    if (asking === undefined || namesAnyAction(asking)) return false;
    if (!namesAction(before, call) && namesAnyAction(question)) return false;
  }
  const [named, own] = [idsIn(question), idsOf(call)];
  if (named.length === 0 || own.length === 0 || [...named, ...idsIn(reply)].some((id) => own.includes(id))) return true;
  // The question may name the thing by another of its ids, which a look-up of that thing gave.
  const end = countBelow(timelineOf(trace), call.index);
  return timelineOf(trace)
    .slice(Math.max(0, end - RECENT_CALLS), end)
    .filter((step) => idsOf(step).some((id) => own.includes(id)))
    .some(({ result }) => named.some((id) => textOf(result).toLowerCase().includes(id)));
}
