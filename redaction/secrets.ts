import { editText, type Leaf } from './json-text.js';
import { isMask, MASK, maskOf } from './mask.js';
import { extentOf, type Match, replaceMatches, withoutOverlaps } from './matches.js';
import { ANY_FORMAT, SECRET_FORMATS } from './secret-formats.js';
import { isPlaceholder, looksMadeUp, SECRET_WORD, secretTestFor } from './secret-keys.js';
import { mayHoldSecret } from './secret-signs.js';

/** The kind of a value that only its surroundings show to be secret, and that could as well be harmless. */
const UNSURE = 'value';
const MAX_PASSES = 4;
const KINDS = new Set(['token', ...SECRET_FORMATS.map(({ kind }) => kind)]);

const URL_PASSWORD = /(:\/\/[^\s:/?#@"'\\]{0,100}:)([^\s/?#"'\\]{1,200})@(?=[\w[])/g;
const BEARER = /(\bbearer )([\w.~+/-]{12,}=*)/gi;
const SCHEME = /^(?:bearer|basic|token|bot|api-?key) +/i;
const ASSIGNMENT =
  /(?:\\{0,15}["'`]|\*\*)?(?:[ \t]{0,20}(?:=>|:=|[:=：])(?:\*\*)?[ \t]{0,20}| (?:is|was|to):? |[是为][:：]? ?)/y;
const QUOTED = /(")((?:[^"\\\n]|\\.){1,4000})"|(\\{1,15}"|['`])([^"'`\\\n]{1,4000})\3/y;
const BARE = /(\\{0,15}["'`]|\*\*|)((?:(?:bearer|basic|token) )?(?:(?!&\w{1,40}=)[!#-&(-+\--:=?-[^_a-z|~])+)/iy;
const CODE = /^[A-Za-z_][\w.]*[([]|^[a-z_]+(?:\.[a-z_]+)+$/i;

export interface Secret extends Match {
  /** What `findSecrets` calls it, when its surroundings say more than its spelling. */
  context?: string;
  /** For a number in JSON within prose: the quote that its mask needs. */
  quote?: string;
}

/**
 * The credentials in a text, masked or not, in order. It reports only what is nearly always one, so a short word after
 * "password:" is masked but not reported.
 */
export function findSecrets(text: string): { kind: string }[] {
  const kinds: string[] = [];
  if (!mayHoldSecret(text) && !text.includes('masked-')) return [];
  editText(text, (leaf) => {
    const masks = [...leaf.value.matchAll(MASK)].map(extentOf);
    for (const { start, end, context } of withoutOverlaps<Secret>([...secretsIn(leaf), ...masks])) {
      const kind = kindOf(leaf.value.slice(start, end));
      if (kind !== UNSURE || context) kinds.push(kind === UNSURE && context ? context : kind);
    }
    return leaf.value;
  });
  return kinds.map((kind) => ({ kind }));
}

/**
 * Replaces keys, tokens and passwords by masks, in prose or in JSON at any depth of encoding. A mask depends on the
 * value and `key` alone, and a message is masked alike in every span that repeats it.
 */
export function maskSecrets(text: string, key: string): string {
  if (!mayHoldSecret(text)) return text;
  return editText(text, (leaf) => {
    let { value } = leaf;
    // A mask can show up a secret that ran into the one before it.
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const secrets = secretsIn({ ...leaf, value });
      const masked = replaceMatches(value, secrets, ({ quote = '' }, secret) =>
        isMask(secret) ? secret : quote + maskOf(kindOf(secret), secret, key) + quote,
      );
      if (masked === value) break;
      value = masked;
    }
    return value;
  });
}

export function secretsIn({ value, place }: Leaf): Secret[] {
  if (mayHoldSecret(place.key)) {
    const start = SCHEME.exec(value)?.[0].length ?? 0;
    if (secretTestFor(place.key)?.(value.slice(start)) && !hasUrlPassword(value)) return [{ start, end: value.length }];
  }
  return mayHoldSecret(value) ? [...markedSecrets(value), ...assignedSecrets(value)] : [];
}

/** How many characters at the start of a secret only name its issuer. */
export function prefixLength(secret: string): number {
  const [found] = formatsIn(secret);
  return found?.index === 0 ? (found.slice(1).find(Boolean)?.length ?? 0) : 0;
}

function kindOf(value: string): string {
  const maskedKind = [...value.matchAll(MASK)].find(([, kind = '']) => KINDS.has(kind))?.[1];
  if (maskedKind || isMask(value)) return maskedKind ?? UNSURE;
  const [found] = formatsIn(value);
  const format = found && SECRET_FORMATS[found.slice(1).findIndex(Boolean)];
  return format?.kind ?? (/^[\w.~+/=-]{24,}$/.test(value) && isRandom(value) ? 'token' : UNSURE);
}

/** Tells `sk-Tq81…` from `sk-learn-model-selection-2024`. */
function isRandom(value: string): boolean {
  return value
    .split(/[_-]/)
    .some((run) => run.length >= 10 && /[a-z]/i.test(run) && /\d|[a-z][A-Z].*[a-z][A-Z]/.test(run));
}

function formatsIn(text: string): RegExpExecArray[] {
  return [...text.matchAll(ANY_FORMAT)].filter(
    ([value]) => value.startsWith('-') || (!isPlaceholder(value) && (isRandom(value) || /^A[KS]IA|^xox/.test(value))),
  );
}

function hasUrlPassword(value: string): boolean {
  return value.search(URL_PASSWORD) >= 0;
}

/** Secrets that their spelling gives away, or their place in a URL or a header. */
function markedSecrets(text: string): Secret[] {
  const secrets: Secret[] = formatsIn(text).map(extentOf);
  for (const { 1: before = '', 2: value = '', index } of text.matchAll(URL_PASSWORD)) {
    const start = index + before.length;
    if (!isPlaceholder(value)) secrets.push({ start, end: start + value.length, context: 'url-password' });
  }
  for (const { 1: before = '', 2: spelled = '', index } of text.matchAll(BEARER)) {
    const start = index + before.length;
    const value = withoutPunctuation(spelled);
    if (looksMadeUp(value) && !isPlaceholder(value)) secrets.push({ start, end: start + value.length });
  }
  return secrets;
}

/** `password=…`, `"api_key": "…"`, `--token …` and "my password is …", in text that is not JSON. */
function assignedSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  let covered = 0;
  for (const word of text.matchAll(SECRET_WORD)) {
    const { start: wordStart, end: wordEnd } = extentOf(word);
    if (wordStart < covered) continue;
    const before = text.slice(Math.max(0, wordStart - 24), wordStart).replace(/\\[nrt]/g, ' ');
    const isOption = /--[a-z-]*$/.test(before) && text[wordEnd] === ' ';
    const separator = isOption ? ' ' : matchAt(ASSIGNMENT, text, wordEnd)?.[0];
    const isSecret = separator && secretTestFor(before + word[0]);
    if (!isSecret) continue;

    const quoted = matchAt(QUOTED, text, wordEnd + separator.length);
    const found = quoted ?? matchAt(BARE, text, wordEnd + separator.length);
    if (!found) continue;
    const [opening = '', spelled = ''] = found.slice(1).filter((group) => group !== undefined);
    const scheme = SCHEME.exec(spelled)?.[0] ?? '';
    const value = quoted ? spelled.slice(scheme.length) : withoutPunctuation(spelled.slice(scheme.length));
    const start = found.index + opening.length + scheme.length;
    const end = start + value.length;
    // Reading a long value again from each word inside it would take quadratic time.
    if (value.length > 200) covered = end;
    if (!isSecret(value) || hasUrlPassword(value)) continue;
    if (quoted || (!CODE.test(value) && isStated(value, separator, text.slice(end, end + 1)))) {
      secrets.push({ start, end, quote: opening ? '' : /^\\*"(?=\s*:)/.exec(separator)?.[0] });
    }
  }
  return secrets;
}

/** Whether an unquoted word is the value itself, and not the next word of a sentence. */
function isStated(value: string, separator: string, next: string): boolean {
  if (separator === '=' || looksMadeUp(value)) return true;
  if (/^\d+$/.test(value)) return value.length >= 3 && !separator.includes(' to');
  return /^[:：] ?$/.test(separator) && /^[\r\n]?$/.test(next) && value.length >= 4;
}

function withoutPunctuation(value: string): string {
  let end = value.length;
  while (end > 0 && '.:?)*'.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
