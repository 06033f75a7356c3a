import type { Effect } from '../../trace/index.js';
import { ACTIONS, type Action, wordSet } from './actions.js';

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
  browse count verify validate calculate calc compute estimate think poll wait sleep load select scan grep glob ls cat tail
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
/** These write, though answers have no usual words for them. */
const OTHER_WRITES =
  wordSet(`kill truncate scale drain cordon evict rm mv mkdir touch copy revert rotate flush wipe prune
  overwrite rewrite substitute increment decrement attach detach`);
/** At the end of a name these say what it does, whatever its first word: `search_index_rebuild`. */
const UPKEEP = wordSet(`rebuild reindex regenerate resend requeue refresh reload repair fix ack acknowledge quarantine
  suspend ban dismiss vacuum compact invalidate optimize cleanup`);
/** After a verb that reads, these still run something: `query_exec`. */
const RUNS = wordSet('exec execute invoke perform');
/** What may follow `get_order_and_` without being a second verb. */
const PLAIN_NOUN =
  /(?:[^s]s|tion|ment|ity|ness|[ae]nce)$|^(?:user|customer|account|owner|name|address|phone|price|date|time|id|type|size|total|data|metadata|content|title|weather)$/;
/** Verbs that also name the thing that a read is about: `get_refund`, `list_transfers`, `get_return_policy`. */
const THINGS = wordSet(`refund return transfer charge purchase deposit book invite reply share tweet checkout upload
  upgrade exchange archive grant lock change stop`);
const CONJUNCTION = /^(?:and|or|then)$/;
const FILLERS =
  wordSet(`tool api mcp function fn by to from for of the and with in on a new v manual backup fallback retry
  legacy alt secondary primary async sync`);
const MESSAGES = wordSet('email mail sms text notification');
/** `post` is a noun in `blog_post`. */
const POSTS = /\b(?:https?|requests?|rest|webhook) post\b|\bpost (?:message|comment|request|json|data)\b/;
const CHINESE_READ = /查询|查看|获取|搜索|检索|读取|列出|查找|检查|计算/;
const CHINESE_SECOND_ACT = /[并或后]|创建|删除|修改|更新|替换/;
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

export function isVerb(word: string): boolean {
  return READ_VERBS.has(word) || LIGHT_VERBS.has(word) || writes(word);
}

function writes(word: string): boolean {
  return OTHER_WRITES.has(word) || ACTIONS.some(({ verbs }) => verbs.has(word));
}

/** A word that may be a noun counts only as a second verb: `check_and_refund`, and not `check_refund`. */
function isWritingWord(word: string, at: number, words: string[]): boolean {
  if (CONJUNCTION.test(words[at - 1] ?? '')) return writes(word) || LIGHT_VERBS.has(word) || OPEN_VERBS.has(word);
  return (writes(word) || word === 'apply' || word === 'submit') && !NOUNS_FIRST.has(word) && !THINGS.has(word);
}

/** Whether a name that looks like a read may do more, by a word that is not known to write. */
function mayDoMore(words: string[], verb: string | undefined): boolean {
  const verbAt = words.indexOf(verb ?? '');
  return words.some((word, at) => {
    const last = words[at - 1] ?? '';
    if (at === words.length - 1 && UPKEEP.has(word)) return true;
    if (at > verbAt && (RUNS.has(word) || (word === 'run' && last === 'query'))) return true;
    if (at === verbAt + 1 && last === 'check' && /^(?:in|out)$/.test(word))
      return !READ_ENDINGS.has(words.at(-1) ?? '');
    if (!CONJUNCTION.test(last) || READ_VERBS.has(word)) return false;
    const mustBeVerb = last === 'then' || at === verbAt + 2;
    return mustBeVerb || !(PLAIN_NOUN.test(word) || READ_ENDINGS.has(word) || NOUNS_FIRST.has(word));
  });
}

function analyse(name: string): ToolName {
  // A server's name, as in `mcp__book_shop__search`, says nothing about the tool.
  const own = name.split('__').at(-1) || name;
  const all =
    own
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/\p{L}+/gu) ?? [];
  const words = all.filter((word) => !FILLERS.has(word));
  const first = verbOf(words);
  const looksLikeRead = READ_VERBS.has(first ?? '') || CHINESE_READ.test(own) || endsLikeRead(words, first);
  const writing = looksLikeRead ? all.find(isWritingWord) : undefined;
  const verb = writing ?? first;
  const nouns = words.filter((word) => word !== verb && !LIGHT_VERBS.has(word) && !OPEN_VERBS.has(word)).map(singular);
  if (looksLikeRead && !writing && !CHINESE_SECOND_ACT.test(own)) {
    return { effect: mayDoMore(all, verb) ? 'unknown' : 'read', verb, nouns, actions: [], job: name };
  }
  const byVerb = ACTIONS.filter(({ verbs, chinese }) => verbs.has(verb ?? '') || chinese.test(own));
  const isLight = byVerb.length === 0 || byVerb[0]?.name === 'create' || verb === 'send';
  const byNoun = isLight && verb ? ACTIONS.filter((action) => nouns.some((noun) => action.nouns.has(noun))) : [];
  const actions = [...new Set([...byNoun, ...byVerb])];
  const things = nouns.filter((noun) => !MESSAGES.has(noun) && !actions[0]?.nouns.has(noun)).sort();
  return {
    effect: actions.length > 0 || LIGHT_VERBS.has(verb ?? '') || OTHER_WRITES.has(verb ?? '') ? 'write' : 'unknown',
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
  if (POSTS.test(words.join(' '))) return 'post';
  // Alone, `order` or `email` could as well fetch one.
  return words.length > 1 && isVerb(first) ? first : words.find((word) => word === 'commit');
}

function endsLikeRead(words: string[], verb: string | undefined): boolean {
  const last = words.at(-1) ?? '';
  if (!READ_ENDINGS.has(singular(last)) && last !== 'logs') return false;
  // `update_order_status` writes; in `refund_status` and `order_details` the first word is a noun.
  return (
    !verb ||
    NOUNS_FIRST.has(verb) ||
    verb === 'book' ||
    (verb !== 'update' && verb !== 'change' && ACTIONS.some(({ nouns }) => nouns.has(verb)))
  );
}
