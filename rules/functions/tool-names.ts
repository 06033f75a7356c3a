import { ACTIONS, type Action, wordSet } from './actions.js';

export type Effect = 'read' | 'write' | 'unknown';

/** What a tool's name tells about it. */
export interface ToolName {
  effect: Effect;
  /** The word that says what it does. */
  verb?: string;
  /** The words that say to what, in the singular. */
  nouns: string[];
  actions: Action[];
  /** Equal for tools that do one job, such as `refund_apply` and `issue_refund_manual`. */
  job: string;
}

const READ_VERBS = wordSet(`get list search find query lookup look read fetch check retrieve view show describe inspect
  browse count verify validate calculate calc compute estimate think poll wait sleep load select scan grep glob ls cat
  preview track ping analyze analyse summarize translate convert parse compare recommend is has can`);
/** `refund_status` reads, although it starts with a verb that writes. */
const READ_ENDINGS = wordSet(`status detail info information history policy eligibility balance lookup search query list
  check quote availability summary preview estimate`);
/** These write, but the noun says what: `issue_refund`. */
const LIGHT_VERBS = wordSet('apply issue submit place make process initiate request file open confirm');
/** These may do anything: `run_tests`, `execute_payment`. */
const OPEN_VERBS = wordSet('run execute exec do perform call invoke start trigger handle');
/** Verbs that are more often nouns, as in `order_cancel`. They count only when the name has no other verb. */
const NOUNS_FIRST = wordSet(
  'order email mail message post store credit issue file request schedule release commit block',
);
const FILLERS =
  wordSet(`tool api mcp function fn by to from for of the and with in on a new v manual backup fallback retry
  legacy alt secondary primary async sync`);
const MESSAGES = wordSet('email mail sms text notification');
const CHINESE_READ = /查询|查看|获取|搜索|检索|读取|列出|查找|检查|计算/;
const MOST_NAMES = 5000;

export function singular(word: string): string {
  if (!word.endsWith('s')) return word;
  if (word.endsWith('ies')) return `${word.slice(0, -3)}y`;
  return /(?:ss|us|sms|^is|^has|^ls)$/.test(word) ? word : word.replace(/(?<=ss|x)es$|s$/, '');
}

const names = new Map<string, ToolName>();

export function readToolName(tool: unknown): ToolName {
  const name = typeof tool === 'string' ? tool : '';
  let known = names.get(name);
  if (!known) {
    if (names.size >= MOST_NAMES) names.clear();
    known = analyse(name.slice(-200));
    names.set(name, known);
  }
  return known;
}

function isVerb(word: string): boolean {
  return READ_VERBS.has(word) || LIGHT_VERBS.has(word) || ACTIONS.some(({ verbs }) => verbs.has(word));
}

function analyse(name: string): ToolName {
  // A server's name, as in `mcp__book_shop__search`, says nothing about the tool.
  const own = name.split('__').at(-1) || name;
  const words = (
    own
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? []
  ).filter((word) => !FILLERS.has(word));
  const verb = verbOf(words);
  const nouns = words.filter((word) => word !== verb && !LIGHT_VERBS.has(word) && !OPEN_VERBS.has(word)).map(singular);
  if ((verb && READ_VERBS.has(verb)) || CHINESE_READ.test(own) || endsLikeRead(words, verb)) {
    return { effect: 'read', verb, nouns, actions: [], job: name };
  }
  const byVerb = ACTIONS.filter(({ verbs, chinese }) => verbs.has(verb ?? '') || chinese.test(own));
  const isLight = byVerb.length === 0 || byVerb[0]?.name === 'create' || verb === 'send';
  const byNoun = isLight && verb ? ACTIONS.filter((action) => nouns.some((noun) => action.nouns.has(noun))) : [];
  const actions = [...new Set([...byNoun, ...byVerb])];
  const things = nouns.filter((noun) => !MESSAGES.has(noun) && !actions[0]?.nouns.has(noun)).sort();
  return {
    effect: actions.length > 0 || LIGHT_VERBS.has(verb ?? '') ? 'write' : 'unknown',
    verb,
    nouns,
    actions,
    job: actions[0] ? [actions[0].name, ...things].join(' ') : name,
  };
}

function verbOf(words: string[]): string | undefined {
  const [first = ''] = words;
  const plain = words.find((word) => isVerb(word) && !NOUNS_FIRST.has(word));
  if (plain) return plain;
  if (OPEN_VERBS.has(first)) return first;
  // Alone, `order` or `email` could as well fetch one.
  return words.length > 1 && isVerb(first) ? first : words.find((word) => word === 'commit');
}

function endsLikeRead(words: string[], verb: string | undefined): boolean {
  if (!READ_ENDINGS.has(singular(words.at(-1) ?? ''))) return false;
  // `update_order_status` writes; in `refund_status` and `order_details` the first word is a noun.
  return (
    !verb ||
    NOUNS_FIRST.has(verb) ||
    verb === 'book' ||
    (verb !== 'update' && verb !== 'change' && ACTIONS.some(({ nouns }) => nouns.has(verb)))
  );
}
