import { isObject, type Step } from '../../trace/index.js';
import type { Action } from './actions.js';
import { numberOf } from './numbers.js';
import type { Question } from './questions.js';
import type { Reply } from './replies.js';
import { cached } from './scope.js';
import { commandOf } from './shell-line.js';
import { readToolName, singular } from './tool-names.js';
import { textOf } from './values.js';
import { type Ids, idsIn, overlap, shareAnId, tokensOf, type Wording } from './wording.js';

/** A question, its answer, and the talk just before them. */
export interface Talk {
  question: Question;
  reply: Reply;
  before: () => Wording[];
}

/** A call, in the words that people would use for it. */
interface Deed {
  verbs: string[];
  actions: Action[];
  /** The sorts of thing that its tool acts on. */
  nouns: string[];
  ids: Ids;
  /** Those that are arguments of their own, unlike the details in a list of records. */
  mainIds: Ids;
  /** The tokens of the arguments that name what it acts on, whole and in parts. */
  targets: Set<string>;
  amount: number | undefined;
}

const TARGET_KEY =
  /(?:^|_)(?:name|path|file|filename|dir|directory|database|db|table|bucket|branch|repo|target|resource|service|to|recipient|channel)s?$|[a-z](?:Name|Path)$/;
/** Different things share these: a program and its options, SQL's own words, and the folders above a file. */
const NO_OPERAND = /^\S+|\s-\S+|\b(?:table|database|from|into|where|set|and|or|in|if|to|origin)\b/g;
const FOLDERS = /(?<![\w.-])[\w.-]+\/(?=\w)/g;
const PRONOUNS = ['it', 'them', 'that', 'this', 'both', 'all', 'away'];
const AMOUNT_KEY = /(?:^|_)(?:amount|total|price)(?:_[a-z]{3}|_cents)?$|[a-z]Amount$|金额/;

const deedOf = cached(({ tool, args }: Step): Deed => {
  const { verb, actions, nouns } = readToolName(tool);
  const fields = isObject(args) ? args : {};
  const command = textOf(commandOf(args) ?? fields.sql ?? fields.query).toLowerCase();
  const words = actions.length > 0 ? [] : (command.match(/(?<![\w/.-])[a-z]{2,}(?![\w/.-])/g)?.slice(0, 8) ?? []);
  const done = [...actions, ...words.flatMap((word) => readToolName(word === 'rm' ? 'remove' : word).actions)];
  const own = [verb ?? '', ...words].filter((word) => readToolName(word).effect === 'write');
  const verbs = [...own, ...done.flatMap((action) => wordsFor(action, actions.length > 0))];
  const plain = words.length > 0 ? words.slice(0, 2) : verb ? [verb, ...(verb.length < 4 ? nouns : [])] : nouns;
  const named = Object.keys(fields).filter((key) => TARGET_KEY.test(key));
  const operands = words.length > 0 ? command.replace(NO_OPERAND, ' ') : '';
  const tokens = tokensOf(`${textOf(named.map((key) => fields[key]))} ${operands}`.replace(FOLDERS, ''));
  const ids = idsIn(textOf(args));
  const plainFields = Object.entries(fields).filter(([, value]) => !isObject(Array.isArray(value) ? value[0] : value));
  const amountKey = Object.keys(fields).find((key) => AMOUNT_KEY.test(key));
  const amount = amountKey === undefined ? undefined : numberOf(fields[amountKey]);
  return {
    verbs: verbs.length > 0 ? verbs : plain,
    actions: done,
    nouns,
    ids,
    mainIds: plainFields.length === Object.keys(fields).length ? ids : idsIn(textOf(plainFields)),
    targets: new Set(tokens.flatMap((token) => [token, ...token.split(/[._@-]/)])),
    amount: amount !== undefined && amountKey?.endsWith('cents') ? amount / 100 : amount,
  };
});

function wordsFor({ name, verbs, nouns }: Action, withNouns: boolean): string[] {
  // These are no synonyms: a yes to a commit is none to a push.
  if (name === 'deploy') return ['deploy', 'deployment'];
  return [...verbs, ...(withNouns ? nouns : []), ...(name === 'update' ? ['add', 'switch', 'swap'] : [])];
}

/** Whether the talk is a yes to this call. `recent` gives the steps just before the call. */
export function consentsTo(talk: Talk, call: Step, recent: () => Step[]): boolean {
  const deed = deedOf(call);
  return isAgreed(talk, deed) && isOnItsThing(talk, deed, recent) && hasItsName(talk, deed) && hasItsAmount(talk, deed);
}

function names({ words, actions }: Wording, deed: Deed): boolean {
  return deed.verbs.some((verb) => words.has(verb)) || deed.actions.some((action) => actions.includes(action));
}

/** "Shall I issue a certificate?" is about `send_certificate`. */
function asksToIssue({ asked }: Question, { actions, nouns }: Deed): boolean {
  const bringsAbout = actions.some(({ name }) => name === 'send' || name === 'create');
  return bringsAbout && asked.words.has('issue') && nouns.some((noun) => asked.words.has(noun));
}

/** Whether an order is on the call's thing, as "cancel it" is and "cancel my newsletter" is not. */
function pointsAt({ words, ids, actions }: Wording, deed: Deed): boolean {
  if (actions.length > 0 || shareAnId(deed.ids, ids) || overlap(deed.targets, words)) return true;
  if ([...PRONOUNS, ...deed.nouns].some((word) => words.has(word))) return true;
  return words.size <= 2 && [...words].every((word) => word === 'please' || deed.verbs.includes(word));
}

function isAgreed({ question, reply, before }: Talk, deed: Deed): boolean {
  if (names(reply.refusedOutright, deed) || shareAnId(deed.ids, reply.refused.ids)) return false;
  const isAsked = names(question.asked, deed) || asksToIssue(question, deed);
  const isYes = reply.agrees && !question.isChoice && !reply.orders.words.has('instead');
  if (isAsked && isYes) return true;
  const isOffered = names(question.offered, deed);
  // "Delete it" needs no yes, and leaves no doubt which of several questions it answers.
  if (isOffered && names(reply.orders, deed)) {
    return reply.agrees || ((isAsked || question.goesOn) && pointsAt(reply.orders, deed));
  }
  if (!isYes || !question.goesOn) return false;
  if (isOffered) return true;
  if (question.hasPlan || names(question.withheld, deed)) return false;
  return (
    names(reply.orders, deed) || before().some((said) => names(said, deed)) || question.naming().objects.size === 0
  );
}

function isOnItsThing({ question, reply }: Talk, { ids, mainIds }: Deed, recent: () => Step[]): boolean {
  // The closest word on a sort of id decides: the user's, then the question's, then that of the rest of the message.
  const sources = [reply.chosen, question.asked, question.offered];
  for (const [shape, own] of mainIds) {
    const named = sources.find((source) => source.ids.has(shape))?.ids.get(shape);
    if (named && !overlap(own, named) && !overlap(own, reply.all.ids.get(shape))) return false;
  }
  if (ids.size === 0 || shareAnId(ids, question.asked.ids)) return true;
  const named = question.offered.ids;
  const hasIds = (some: Ids): boolean => some.size > (some.has('environment') ? 1 : 0);
  if (!hasIds(named) || !hasIds(ids) || shareAnId(ids, named) || shareAnId(ids, reply.all.ids)) return true;
  // The question may name the thing by another of its ids, which a look-up of that thing gave.
  return recent()
    .filter((step) => step.kind === 'tool' && shareAnId(ids, deedOf(step).ids))
    .some((step) => [...named.values()].some((some) => overlap(some, resultTokens(step))));
}

const resultTokens = cached(({ result }: Step) => new Set(tokensOf(textOf(result))));

/** A yes to deleting `old.log` is none to deleting `customers.db`. */
function hasItsName({ question, reply }: Talk, { verbs, nouns, targets, ids }: Deed): boolean {
  if (targets.size === 0) return true;
  const { objects, context } = question.naming();
  if (!verbs.some((verb) => objects.get(verb)?.size)) return true;
  if (shareAnId(ids, question.asked.ids) || shareAnId(ids, reply.all.ids)) return true;
  const own = [...targets].filter((token) => !nouns.includes(singular(token)) && !verbs.includes(token));
  return own.some((token) => context.has(token) || reply.orders.words.has(token));
}

function hasItsAmount({ question, reply }: Talk, { amount }: Deed): boolean {
  if (amount === undefined) return true;
  const named = [reply.orders, question.asked, question.offered].find(({ amounts }) => amounts.size > 0);
  return named === undefined || named.amounts.has(amount);
}
