import { maskSecrets } from '../../redaction/index.js';
import { DATE } from './dates.js';
import { CURRENCY } from './numbers.js';
import { forEachLeaf, textOf } from './values.js';

const KINDS = ['link', 'email', 'date', 'amount', 'id'] as const;
type Kind = (typeof KINDS)[number];

export interface Entity {
  kind: Kind;
  text: string;
}

// Every repeat is bounded, or starts only at the edge of a run, so a scan is linear on any text.
const URL_CHAR = "[\\w\\-.~:/?#@!$&*+,;=%()']";
const FIGURE = '(?:\\d{1,3}(?:,\\d{3}){1,6}|\\d{1,18})(?:\\.\\d{1,6}|,\\d\\d(?!\\d))?(?:万|亿)?';
const PATTERNS: Record<Kind, string> = {
  link: `(?:https?://|(?<![\\w.@-])www\\.)[a-z0-9]${URL_CHAR}*|(?<![\\w./@-])(?:[a-z0-9-]{1,63}\\.){1,4}(?:com|org|net|io|cn|gov|edu)/${URL_CHAR}+`,
  email: '(?<![\\w.+-])[\\w.+-]{1,64}@(?:[a-z0-9-]{1,63}\\.){1,8}[a-z]{2,24}',
  date: `(?:${DATE})(?:t\\d\\d:\\d\\d[\\d:.]{0,13}(?:z|[-+]\\d\\d:?\\d\\d)?)?`,
  amount: `(?:us\\$|[$€£¥￥₹]|\\b(?:usd|eur|gbp|cny|rmb|jpy|inr)) ?${FIGURE}|(?<![\\w.])${FIGURE} ?(?:${CURRENCY})(?![a-z\\d])|(?<![\\w.])\\d{1,3}(?:(?:,\\d{3}){1,6}(?:\\.\\d{1,6})?|\\d{0,15}\\.\\d\\d)(?![\\w%]|\\.\\d)`,
  id: '(?<!\\w)(?=[a-z_-]{0,40}\\d)[a-z0-9]+(?:[-_][a-z0-9]+){0,12}',
};
const ENTITY = new RegExp(KINDS.map((kind) => `(${PATTERNS[kind]})`).join('|'), 'gi');
/** Every entity has one of these, in its first word or, as in "May 5" and "USD 20", at the start of its second. */
const ANCHOR = /[\d@/]|www\./gi;
/** A text without the sign has no entity of that kind. */
const SIGNS: Partial<Record<Kind, (text: string) => boolean>> = {
  link: (text) => /www\./i.test(text) || (text.includes('/') && /:\/\/|\.[a-z]{2,3}\//i.test(text)),
  email: (text) => text.includes('@'),
};
const FULL_WIDTH = /[０-９Ａ-Ｚａ-ｚ－．＠]/g;
const SPACE = 0x20;
const SHORTEST_ID = 3;

const ID_CUE =
  /(?:#|\b(?:id|no\.|number|order|ticket|case|invoice|reference|ref|confirmation|booking|reservation|tracking)|[单编账卡票证]号|订单|工单|编码)(?: is|是|为)?[ :：*`"'#]{0,5}$/i;
const NOT_AN_ID =
  /^(?:(?:iso|iec|rfc|sha|md|utf|aes|rsa|ieee|ansi|http|tls|pep|es|gb|cp|covid|gpt|win|windows|base|ipv|fy|u?int|float|rtx|gtx|v|x|q[1-4]|h[12])[-_]?\d[\d_-]*(?:[a-z]|gcm|cbc|ctr|bom)?|\d+(?:-\d+)?-?(?:[a-z]{1,2}|[kmg]bps|[kmg]hz|mah|kwh|fps|rpm|dpi|lbs|mph|kcal|hrs?|mins?|secs?)|\d+x\d+|\d+h\d+m(?:in)?|(?:mid|pre|post|early|late|top|sub|under|over)-\d+s?)$/i;

// "500-piece", "3-to-5-Day"
const COUNT_OF_THINGS = /^\d{1,5}(?:-\d{1,5})?(?:-[A-Za-z][a-z]{1,12}(?:-\d{1,3})?){1,3}$/;

function isId({ 0: token, index, input }: RegExpExecArray): boolean {
  if (token.length < SHORTEST_ID) return false;
  const hasCue = (): boolean => ID_CUE.test(input.slice(Math.max(0, index - 24), index));
  const digits = token.replace(/\D/g, '').length;
  if (!/[a-z]/i.test(token)) return digits >= 12 || (digits >= 4 && hasCue());
  if (NOT_AN_ID.test(token) || COUNT_OF_THINGS.test(token)) return false;
  return (digits >= 3 && token.length >= 5) || /^[A-Z]{1,5}-\d{2,}$|^(?=.*\d[A-Z])[A-Z\d]{6,}$/.test(token) || hasCue();
}

/** Punctuation that ends the sentence, or closes a bracket around the link, is not part of it. */
function trimLink(link: string): string {
  let end = link.length;
  const opens = link.includes('(');
  while (".,;:!?*'_".includes(link.charAt(end - 1)) || (link[end - 1] === ')' && (!opens || link[end - 2] === ')')))
    end--;
  return link.slice(0, end);
}

function halfWidth(text: string): string {
  return text.search(FULL_WIDTH) < 0 ? text : text.replace(FULL_WIDTH, (char) => char.normalize('NFKC'));
}

/** `ENTITY` is slow at every character that it tries, so it is started just before the next anchor. */
function nextMatch(text: string, from: number): RegExpExecArray | null {
  ANCHOR.lastIndex = from;
  if (!ANCHOR.test(text)) return null;
  let start = Math.max(from, ANCHOR.lastIndex - 2);
  while (start > from && text.charCodeAt(start - 1) > SPACE) start--;
  ENTITY.lastIndex = start;
  return ENTITY.exec(text);
}

// Several rules ask about the same answer, one after the other.
let last: { text: string; entities: Entity[] } = { text: '', entities: [] };

export function findEntities(text: string): Entity[] {
  if (text === last.text) return last.entities;
  const entities: Entity[] = [];
  const plain = halfWidth(text);
  for (let match = nextMatch(plain, 0); match; match = nextMatch(plain, match.index + match[0].length)) {
    const kind = KINDS[match.indexOf(match[0], 1) - 1] as Kind;
    if (kind === 'id' && !isId(match)) continue;
    entities.push({ kind, text: kind === 'link' ? trimLink(match[0]) : match[0] });
  }
  last = { text, entities };
  return entities;
}

/** `$entities(text, kinds?)`: each one once, as written, in order. */
export function entities(value: unknown, kinds: unknown = KINDS): string[] {
  const text = halfWidth(textOf(value));
  const wanted: unknown[] = Array.isArray(kinds) ? kinds : [kinds];
  if (!KINDS.some((kind) => wanted.includes(kind) && SIGNS[kind]?.(text) !== false)) return [];
  const found = findEntities(text).filter(({ kind }) => wanted.includes(kind));
  return found.length === 0 ? [] : [...new Set(found.map((entity) => entity.text))];
}

const ID_KEY =
  /(?:^|[_\-. ])(?:ids?|IDs?|uuid|guid|skus?|no|numbers?|ref|reference)$|[a-z](?:Ids?|IDs?|No|Number|Ref)$|^Id$|[单编账卡]号$/;
// The caller makes these up, or they count something.
const OWN_KEY =
  /idempot|request_?id|correlation|nonce|trace_?id|client_?(?:ref|token)|dedup|^new|page|line_?n|phone|house|street|version|^(?:max|min)|model|zone|locale|region/i;
const FREE_KEY = /query|search|keyword|term|text|name|title|subject|label|tag|colou?r|password|^q$|branch|slug/i;

/** Whether an argument refers to something that must exist already, by its key or else by its shape. */
function isIdArgument(leaf: string | number | boolean, key: string): boolean {
  const text = String(leaf);
  if (text.length < SHORTEST_ID || text.length > 80 || !/\d|^[A-Z_]{5,}$/.test(text)) return false;
  if (ID_KEY.test(key)) return !OWN_KEY.test(key);
  return /^#?[A-Z]{1,5}-?\d{3,}$/.test(text) && !OWN_KEY.test(key) && !FREE_KEY.test(key) && !NOT_AN_ID.test(text);
}

/** A secret that is shaped like an id is none, so that it counts the same with and without its mask. */
function isSecret(leaf: string | number | boolean, key: string): boolean {
  if (ID_KEY.test(key)) return false;
  const text = JSON.stringify({ [key]: leaf });
  return maskSecrets(text, '') !== text;
}

/** `$ids(args)`: the ids among a call's arguments. */
export function ids(value: unknown): unknown[] {
  const found: unknown[] = [];
  forEachLeaf(value, (leaf, key) => {
    if (isIdArgument(leaf, key) && !isSecret(leaf, key)) found.push(leaf);
  });
  return found;
}
