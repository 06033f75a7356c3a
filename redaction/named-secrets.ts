import { cookieSecrets } from './http-secrets.js';
import { isMask } from './mask.js';
import { matchAt } from './matches.js';
import type { Secret } from './secret.js';
import { isDoubtful, isPostalPin, isSecretUnder } from './secret-keys.js';
import { type Name, nextName } from './secret-names.js';
import { isIdentifier, isLink, isReference, looksGenerated, looksLikePassword, looksMadeUp } from './secret-values.js';
import { isCode, readLastWord, readValue, type WrittenValue } from './written-values.js';

interface PlacedName extends Name {
  /** What stands just before it. */
  before: string;
}

/** One way in which a name leads to its value. */
interface Link {
  /** From the end of the name to the start of the value. */
  pattern: RegExp;
  /** What must stand before the name. */
  after?: RegExp;
  /** How the value is read, if not by `readValue`. */
  read?(text: string, at: number, fillsLine: boolean): WrittenValue | undefined;
  /** Whether what follows is the value, and not code or the rest of a sentence. */
  accepts(written: WrittenValue, name: PlacedName, link: string, next: string): boolean;
}

const LOOK_BACK = 60;
const LONG_WORD = /[^\s"'`;,&\\<>]{200}[^\s"'`;,&\\<>]*/y;

const QUOTE = `\\\\{0,15}["'\`]`;
const CLOSER = `(?:${QUOTE}|\\*\\*)?\\]?`;
const TYPE = `(?: ?: ?&?(?:'static )?[A-Za-z][\\w.<>[\\]?| ]{1,30}?| string|\\[\\d{0,4}\\])`;
/** Space between two fields, which in a listing or a diff has line numbers and marks in it. */
const GAP = `(?:[\\s,;|>+~→-]|\\\\+n|\\d{1,6}[:\\t→-]){1,80}`;
const VALUE_FIELD = `(?:${QUOTE})?(?:(?:Parameter|Option)?[Vv]alue|default|body)(?:${QUOTE})?(?: {0,20}(?:=>|[:=]) {0,20}|(?<=--\\w+) )`;
const OTHER_FIELD = `(?:${QUOTE})?(?:[Tt]ype|sensitive|description)(?:${QUOTE})? {0,20}[:= ] {0,20}(?:"[^"\\n]{0,100}"|[\\w'"\\\\]{1,20})${GAP}`;
const sticky = (source: string, flags = ''): RegExp => new RegExp(source, `y${flags}`);

const TYPE_OR_VARIABLE =
  /^(?:[a-z]+[A-Z][A-Za-z]*|(?:[A-Z]\w*)?(?:Str|String|Bytes|Type|Token|Key|Hash|Field|Scheme|Any)|bytes|bool|boolean|number|object|unknown)$/;

const isLiteral = ({ quotes, value }: WrittenValue): boolean => quotes === 'both' || !isCode(value);
const isQuoted = ({ quotes }: WrittenValue): boolean => quotes === 'both';
const isQuotedPassword = ({ quotes, value }: WrittenValue): boolean => quotes === 'both' && looksLikePassword(value);
const isPassword = (written: WrittenValue): boolean => isLiteral(written) && looksLikePassword(written.value);

/** `name: DB_PASSWORD`, then `value: …`. A diff may show two values. */
const PAIR = sticky(`${CLOSER}(?: \\{)?${GAP}(?:${OTHER_FIELD}){0,3}${VALUE_FIELD}`);
const NEXT_VALUE = sticky(`(?:${QUOTE})?\\r?\\n\\+ {0,80}${VALUE_FIELD}`);
/** A plan or a log shows a change as `"old" -> "new"`. */
const ARROW = ' (?:->|=>|→) ';
const NEW_VALUE = sticky(`(?:${QUOTE})?${ARROW}`);
const WAS_MADE = '(?: is| was| has been)? (?:generated|created|set)';
/** After "for user:" comes the user, and not the password. */
const FOR_WHOM = ' for(?: [^\\s:]{1,80}){1,3}?(?<!\\b(?:user|username|account|id|email|host))';
const VALUE_FIRST = /(?:\{\s*|- +)["']?[Vv]alue["']?: ?(?=\S{1,200}\s{1,40}["']?(?:[Nn]ame|[Kk]ey)["']?: ?["']?$)/;

const LINKS: Link[] = [
  { pattern: PAIR, accepts: isLiteral },
  { pattern: sticky(`${CLOSER} {0,40}[=:] {1,40}(?:""|''|\\([a-z ]{1,30}\\))${ARROW}`), accepts: isQuoted },
  // "A password is generated for root: …", "the password for root is …"
  {
    pattern: sticky(`${WAS_MADE}${FOR_WHOM}: `),
    read: readLastWord,
    accepts: ({ value }, name) => isStatedPassword(value, name),
  },
  {
    pattern: sticky(`(?:(?:${WAS_MADE})?${FOR_WHOM}(?::| is:?)|${WAS_MADE}:) `),
    accepts: (written, name) => isLiteral(written) && isStatedPassword(written.value, name),
  },
  // password = "…", password: str = "…", config['password'] => …, "my password is …"
  { pattern: sticky(`${TYPE} {0,20}= {0,20}`), accepts: isQuoted },
  {
    pattern: sticky(
      `(?: #?\\d\\d?(?=: ))?${CLOSER}(?:[ \\t]{0,40}(?:=>|[:?]=|<-|=(?!=)|:(?![:-])|：)(?:\\*\\*)?[ \\t]{0,40}(?:\\r?\\n[+-]?[ \\t]{1,40}(?=["'][^"'\\n]{1,4000}["'](?! ?:)))?| (?:is|was|to):? |[是为][:：]? ?)`,
    ),
    accepts: isAssigned,
  },
  // A YAML block, and a shell variable's default.
  {
    pattern: /: [|>][+-]?\r?\n[+-]?[ \t]{1,40}/y,
    accepts: (written, _, __, next) => isPassword(written) && !next.startsWith(' '),
  },
  { pattern: /:-/y, after: /\$\{$/, accepts: isLiteral },
  // --password …
  { pattern: / {1,4}/y, after: /(?:^|[\s"'])--$/, accepts: isOptionValue },
  // setPassword("…"), getenv("DB_PASSWORD", "…")
  { pattern: sticky(`(?<=\\b(?:set|with)\\w{0,20}Password)\\((?=${QUOTE})`), accepts: isQuoted },
  { pattern: sticky(`(?<=[A-Z])${QUOTE}, ?`), after: /(?:[Ee]nv|\.get|define)\(\\*["']$/, accepts: isQuoted },
  // ("password", "…"), Password("…"), env.PASSWORD || "…", password == "…", auth=("jo", "…")
  { pattern: sticky(`${QUOTE} ?,\\s{0,40}(?:default=)?`), accepts: isQuotedPassword },
  {
    pattern: sticky(`${CLOSER}\\)? {0,4}(?:\\|\\||\\?[?:]|or|[=!]==?) {0,4}|\\((?=${QUOTE})`),
    accepts: isQuotedPassword,
  },
  { pattern: sticky(` ?[=:]? ?[([]${QUOTE}[^"'\\n]{0,80}${QUOTE}, ?`), accepts: isLogin },
  // A table's row, a line of .netrc or redis.conf, #define, ENV.
  { pattern: sticky(`${CLOSER}(?: {1,60}[|│] {1,60}|[ \\t]{1,60})`), accepts: isListed },
];

/** <password>…</password>, <entry key="password">…</entry>, <key>password</key><string>…</string> */
const XML_TEXT = '\\s{0,80}(?:<!\\[CDATA\\[([^\\n]{1,4000}?)\\]\\]>|([^<\\s](?:[^<\\n]{0,4000}[^<\\s])?))\\s{0,80}</';
const XML: { after: RegExp; pattern: RegExp }[] = [
  { after: /<(?:[\w-]+:)?$/, pattern: sticky(`(?: [^<>]{0,300})?(?<!/)>${XML_TEXT}`, 'd') },
  { after: /(?:name|key)=["']$/i, pattern: sticky(`["'][^<>]{0,100}(?<!/)>(?:\\s{0,80}<value>)?${XML_TEXT}`, 'di') },
  {
    after: />$/,
    pattern: sticky(`</(?:key|name|[\\w-]{1,12}name)>[\\s+-]{0,80}<(?:string|[\\w-]{0,12}value)>${XML_TEXT}`, 'di'),
  },
];

/** The values that follow the name of a secret, in code, config files, markup, logs and sentences. */
export function namedSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (let name = nextName(text, 0), from = 0; name; name = nextName(text, from)) {
    // Reading a long word again from each name inside it would take quadratic time.
    from = name.end + (matchAt(LONG_WORD, text, name.end)?.[0].length ?? 0);
    const before = text.slice(Math.max(0, name.start - LOOK_BACK), name.start);
    for (const secret of valuesOf({ ...name, before }, text)) {
      secrets.push(isDoubtful(name.meaning) ? { ...secret, unreported: true } : secret);
      from = Math.max(from, secret.end);
    }
  }
  return secrets;
}

function valuesOf(name: PlacedName, text: string): Secret[] {
  const isSecret = (value: string): boolean =>
    isSecretUnder(name.meaning, value) && !(name.meaning === 'pin' && isPostalPin(value, name.before));
  for (const { after, pattern } of XML) {
    const places = after.test(name.before) ? matchAt(pattern, text, name.end)?.indices : undefined;
    const [start, end] = places?.[1] ?? places?.[2] ?? [0, 0];
    if (end > 0) return isSecret(text.slice(start, end)) ? [{ start, end }] : [];
  }
  for (const { pattern, after, read = readValue, accepts } of LINKS) {
    const link = after?.test(name.before) === false ? undefined : matchAt(pattern, text, name.end)?.[0];
    if (link === undefined) continue;
    const at = name.end + link.length;
    const cookies = name.meaning === 'cookie' ? cookieSecrets(text, at + quoteLength(text, at)) : [];
    if (cookies.length > 0) return cookies;
    const written = read(text, at, link === '=' && /(?:^|[\n\t+-]|\\n|export )$/.test(name.before));
    if (!written) continue;
    const { start, end, value, quotes } = written;
    const secrets: Secret[] = [];
    // "Reset your password: https://…" gives a link to follow.
    const isOffered = quotes !== 'both' && link !== '=' && isLink(value);
    if (!isOffered && isSecret(value) && accepts(written, name, link, text.slice(end, end + 2))) {
      secrets.push({ start, end, quote: quotes === 'none' ? jsonQuote(link) : '' });
    }
    const second = secondValue(text, end, pattern === PAIR);
    if (second && isSecret(second.value)) secrets.push({ start: second.start, end: second.end });
    if (secrets.length > 0) return secrets;
  }
  const earlier = valueBefore(name, text);
  return earlier && isSecret(earlier.value) && isLiteral(earlier) ? [{ start: earlier.start, end: earlier.end }] : [];
}

/** The value that replaces the one that ends at `end`. */
function secondValue(text: string, end: number, isPair: boolean): WrittenValue | undefined {
  const arrow = matchAt(NEW_VALUE, text, end);
  const link = arrow ?? (isPair ? matchAt(NEXT_VALUE, text, end) : null);
  const written = link ? readValue(text, end + link[0].length) : undefined;
  return written && (arrow ? isQuoted(written) || isPassword(written) : isLiteral(written)) ? written : undefined;
}

function valueBefore(name: PlacedName, text: string): WrittenValue | undefined {
  if (!/(?:name|key)["']?: ?["']?$/i.test(name.before)) return undefined;
  const { start } = name;
  const from = Math.max(0, start - 260);
  const found = VALUE_FIRST.exec(text.slice(from, start));
  return found ? readValue(text, from + found.index + found[0].length) : undefined;
}

function quoteLength(text: string, at: number): number {
  return matchAt(/\[?\\{0,15}["'`]/y, text, at)?.[0].length ?? 0;
}

function jsonQuote(link: string): string | undefined {
  return /^\\*"(?=\s*:)/.exec(link)?.[0];
}

function isAssigned({ value, quotes }: WrittenValue, name: PlacedName, link: string, next: string): boolean {
  // In `print("password: " + x + "!")` the quote ends the string that the name is in.
  if (quotes === 'both') {
    const isBetweenStrings =
      /^[\s),;+]/.test(value) && (/[+(,=:]$/.test(value.replace(/=+$/, '')) || !looksLikePassword(value));
    return !isBetweenStrings || /^\\*["']/.test(link);
  }
  if (isMask(value)) return true;
  // An env file has no operators.
  if (link === '=' && /^[A-Z\d_]+$/.test(name.text) && /^[@&*!]/.test(value)) return true;
  if (isCode(value)) return false;
  if (/^\d+$/.test(value)) return link === '=' || (value.length >= 3 && !link.includes(' to'));
  if (looksMadeUp(value) && !isIdentifier(value)) return true;
  // What is left is a word, which in code is a variable or a type.
  const endsLine = /^(?:[\r\n]|$)/.test(next);
  if (link === '=' || link === ']=') {
    const isArgument = /^[,)]/.test(next) || /[(,] ?$/.test(name.before);
    return /^[A-Z\d_]+$/.test(name.text) || !(isArgument || value.toLowerCase() === name.text.toLowerCase());
  }
  if (/^[:：] *$/.test(link) && endsLine) return value.length >= 4 && !TYPE_OR_VARIABLE.test(value);
  if (TYPE_OR_VARIABLE.test(value)) return false;
  if (link === ' is ' && name.meaning === 'certain' && looksMadeUp(value)) return true;
  return looksLikePassword(value) && (endsLine || !link.includes('='));
}

/** A refusal goes on with its reason, and a request with its reference or address. */
function isStatedPassword(value: string, { before }: PlacedName): boolean {
  const isRefusal = /\b(?:wrong|invalid|incorrect|bad|failed|missing|no|reset)(?: \w+)? $/i.test(before);
  return !isRefusal && looksLikePassword(value) && !isReference(value) && !/^[\w.+-]+@[\w.-]+\.[a-z]+$/.test(value);
}

function isOptionValue(written: WrittenValue, _name: PlacedName, _link: string, next: string): boolean {
  const { value, quotes } = written;
  if (quotes === 'both') return true;
  if (value.startsWith('-') || isCode(value)) return false;
  // Docs write "the --password option" and "--password PASS".
  const isProse = /^(?:[A-Z_]+|options?|flag|argument|parameter)$/.test(value) || /^(?:,| [a-z])/.test(next);
  return looksMadeUp(value) || /^\d{3,}$/.test(value) || !isProse;
}

function isLogin(written: WrittenValue, { text }: Name): boolean {
  return /auth$|credentials?$/i.test(text) && isQuotedPassword(written);
}

function isListed(written: WrittenValue, name: PlacedName, link: string): boolean {
  if (written.quotes === 'both') return looksLikePassword(written.value);
  const isNextField = /=[^=]|^[\w.-]+=$|^-|^\d+-?[a-z]+$/.test(written.value) && !looksGenerated(written.value);
  const isSetApart = /\t| {2}|[|│]/.test(link) || /[_-]|^[A-Z]+$/.test(name.text);
  return (isSetApart || name.meaning === 'certain') && isPassword(written) && !isNextField;
}
