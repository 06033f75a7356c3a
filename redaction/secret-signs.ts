import { groupBy } from '../trace/index.js';
import { PROGRAMS } from './command-secrets.js';
import { ESCAPE_STARTS, unescaped } from './escapes.js';
import { LINK_PARAMETERS } from './http-secrets.js';
import { LOGIN_CALLS, ORACLE_PROGRAMS, POSTGRES_PORTS } from './login-secrets.js';
import { literal, SECRET_FORMATS } from './secret-formats.js';
import { CHINESE_SECRET_WORD } from './secret-keys.js';
import { nameAt } from './secret-names.js';
import { COOKIE_FIELDS, SECRET_FLAGS, SECRET_TYPES } from './traits.js';

/** What a text can show signs of. Each is a bit, and calls for its own search. */
export const SIGN = {
  format: 1,
  name: 2,
  http: 4,
  command: 8,
  sql: 16,
  escape: 32,
  encodedName: 64,
  login: 128,
  mark: 256,
};

const AT_WORD_START = '(?<!(?<!\\\\\\w{0,4})[a-z])';
/** What follows a name when a value may come next: anything but more of a sentence or a path. */
const AS_KEY =
  '(?:\\w|[.-](?=\\w)){0,48}(?![\\w/-]|\\.\\w)(?:(?![.,] | [a-z]+[ .,])| (?:is|was|to|or|for|string|value|generated|has been)\\b|(?<=--[\\w-]{1,60}) )';
/** Between a field's key and its value, however deeply they are escaped. */
const IS = `\\\\{0,15}["']?\\s{0,20}(?:=>|[:= ])\\s{0,20}\\\\{0,15}["']?`;

/** Plain text, with patterns for what must come after and before it. Letter case is ignored. */
type Spelling = [text: string, after?: string, before?: string];
const SPELLINGS: Record<keyof typeof SIGN, Spelling[]> = {
  format: SECRET_FORMATS.flatMap(({ starts }) => starts).map((start) => [
    start,
    '(?:[\\w./+-]{10}|[A-Z ]{0,12}PRIVATE)',
    AT_WORD_START,
  ]),
  name: [
    ...['pwd', 'secret', 'cookie', 'credential'].map((word): Spelling => [word, AS_KEY]),
    ...['pin', 'cvv', 'cvc', 'psk'].map((word): Spelling => [word, `(?![a-z])${AS_KEY}`]),
    ['pass', `(?:word|wd|phrase|code|(?<=(?:[_.-]|\\w\\w)pass)|(?=\\\\*["']? ?[:=]))${AS_KEY}`],
    ['token', `(?!s|iz)${AS_KEY}`],
    ['auth', `(?!or(?!ization)|entic)${AS_KEY}`],
    ['key', `(?:(?!word|s(?![a-z]))|(?<=(?:unseal|recovery).?key))${AS_KEY}`, '(?<=[a-z\\d][ _.-]?)'],
  ],
  http: [
    ...LINK_PARAMETERS.map((name): Spelling => [name, '=[\\w%+/=~.-]{16}']),
    ['bearer', '[ +]\\S{12}'],
    ['://', '[^\\s/"]{1,300}@'],
    ['@tcp('],
    ['@unix('],
    ['jdbc:oracle'],
    ['/bot', '\\d{6}'],
  ],
  command: [
    ...PROGRAMS.map(
      (program): Spelling => [program, '[ "\\\\](?:[^\\n]|\\\\\\n){0,600}?(?<=[ "])-[a-z-]', AT_WORD_START],
    ),
    ['sudo -S'],
    ['chpasswd'],
    ['-stdin'],
    ['-with-token'],
  ],
  login: [
    ...LOGIN_CALLS.map((call): Spelling => [call, '\\w{0,24}\\([^,()]{1,200},']),
    ...ORACLE_PROGRAMS.map((program): Spelling => [program, ' ']),
    ...POSTGRES_PORTS.map((port): Spelling => [`:${port}:`]),
    ['-securestring'],
    // A cookie jar's second column. The t is that of an escaped tab.
    ...['\ttrue', '\tfalse', 'ttrue', 'tfalse'].map((column): Spelling => [column, '(?:\\t|\\\\+t)/']),
  ],
  mark: [
    ...SECRET_TYPES.map((type): Spelling => [type, `(?<=(?:type|kind)${IS}${type})`]),
    ...SECRET_FLAGS.map((flag): Spelling => [flag, `${IS}true`]),
    ...COOKIE_FIELDS.map((field): Spelling => [field, `\\\\{0,15}["']?\\s{0,20}:`]),
  ],
  sql: [
    ['identified ', '(?:by|as|with)'],
    ['password', `(?:\\s{1,20}[EN]?\\\\*['"]| for | ?= ?\\w{3,8}\\()`],
    ['insert into ', '[^(]{1,101}\\([^)]{0,1000}?(?:pass|pwd|secret|token|key)'],
  ],
  escape: ESCAPE_STARTS.map((start) => [start]),
  // The Chinese words for secrets, as JSON from Python spells them.
  encodedName: [['u5bc6', '\\\\+u(?:7801|94a5)'], ['u4ee4']],
};

/** The low five bits of the last three characters, which are the same in either letter case. */
const shift = (state: number, code: number): number => ((state << 5) | (code & 31)) & 0x7fff;
const bitOf = (code: number): number => 1 << (code & 31);
const openingOf = (text: string): number => [0, 1, 2].reduce((state, i) => shift(state, text.charCodeAt(i)), 0);

/** For each opening, the place in `CHECKS` of the signs that start with it, counted from 1. */
const OPENINGS = new Uint8Array(0x8000);
/** For each of those places, a bit for each character that can come fourth. It spares most of the patterns. */
const FOURTHS = new Int32Array(256);
const CHECKS: { sign: number; pattern: RegExp }[][] = [];
for (const [name, spellings] of Object.entries(SPELLINGS)) {
  for (const [opening, alike] of groupBy(spellings, ([text]) => openingOf(text))) {
    OPENINGS[opening] ||= CHECKS.push([]);
    const place = OPENINGS[opening] as number;
    for (const [text] of alike)
      FOURTHS[place] = (FOURTHS[place] as number) | (text.length > 3 ? bitOf(text.charCodeAt(3)) : -1);
    const source = alike.map(([text, after = '', before = '']) => before + literal(text) + after).join('|');
    CHECKS[place - 1]?.push({
      sign: SIGN[name as keyof typeof SIGN],
      pattern: new RegExp(source, 'iy'),
    });
  }
}
const SCRATCH = Buffer.alloc(65_536);

/** False when the text has no secret, however deeply it is escaped. */
export function mayHoldSecret(text: string): boolean {
  const signs = signsIn(text, ~SIGN.escape);
  if (signs !== SIGN.escape) return signs !== 0;
  const plain = unescaped(text);
  return plain.length < text.length && (signsIn(plain, ~SIGN.escape) & ~SIGN.escape) !== 0;
}

/**
 * The signs that a text shows, up to the first of those that are `enough`. Every span passes through here, and looking
 * up three bytes at a time is several times quicker than searching with one pattern.
 */
export function signsIn(text: string, enough = 0): number {
  const bytes = text.length > SCRATCH.length ? Buffer.allocUnsafe(text.length) : SCRATCH;
  const length = bytes.write(text, 'latin1');
  const openings = OPENINGS;
  let signs = 0;
  for (let i = 0, state = 0; i < length; i++) {
    state = shift(state, bytes[i] as number);
    const place = openings[state] as number;
    if (place === 0 || ((FOURTHS[place] as number) & bitOf(bytes[i + 1] ?? 0)) === 0) continue;
    signs = withSignAt(text, i - 2, place, signs);
    if (signs & enough) return signs;
  }
  return CHINESE_SECRET_WORD.test(text) ? signs | SIGN.name : signs;
}

function withSignAt(text: string, at: number, place: number, signs: number): number {
  for (const { sign, pattern } of CHECKS[place - 1] ?? []) {
    pattern.lastIndex = at;
    if (signs & sign || !pattern.test(text)) continue;
    if (sign !== SIGN.name || nameAt(text, at).meaning !== 'none') signs |= sign;
  }
  return signs;
}
