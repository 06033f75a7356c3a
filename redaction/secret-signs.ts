import { literal, SECRET_FORMATS } from './secret-formats.js';

/** What follows a key, in JSON or in prose. */
const AS_KEY = '(?:$|[\\\\"\'`*:=：是为]|[ \\t]{1,20}[:=：]| (?:is|was|to)\\b|(?<=--[a-z-]{1,30}) )';
const AT_WORD_START = '(?<!(?<!\\\\\\w{0,4})[a-z])';

/** Plain text, with patterns for what must come before and after it. Letter case is ignored. */
const SIGNS: [before: string, text: string, after: string][] = [
  ...SECRET_FORMATS.flatMap(({ starts }) => starts).map((start): [string, string, string] => [
    AT_WORD_START,
    start,
    '[\\w ./-]{10}',
  ]),
  [
    '',
    'pass',
    `(?:(?:word|wd|phrase|code)(?:[ _.-]?(?:confirm(?:ation)?|hash|\\d))?|(?<=(?:db|smtp|user|admin).?pass))${AS_KEY}`,
  ],
  ['(?<=(?:api|secret|private|access|signing|encryption|account|subscription).?)', 'key', AS_KEY],
  ...[
    'pwd',
    'secret',
    'token',
    'auth',
    'authorization',
    'cookie',
    'credential',
    'credentials',
    'pin',
    'cvv',
    'cvc',
  ].map((word): [string, string, string] => ['', word, `2?${AS_KEY}`]),
  ['', 'bearer ', '\\S{12}'],
  ['', '://', '[^\\s:/"]{0,100}:[^\\s/"]{1,200}@'],
  // The Chinese words below, as JSON from Python spells them.
  ['', 'u5bc6', '\\\\+u(?:7801|94a5)'],
  ['', 'u4ee4', ''],
];
const CHINESE_SIGN = /密[码钥]|口令|令牌/;

/** The low five bits of the last three characters, which are the same in either letter case. */
const shift = (state: number, code: number): number => ((state << 5) | (code & 31)) & 0x7fff;
const openingOf = (text: string): number => [0, 1, 2].reduce((state, i) => shift(state, text.charCodeAt(i)), 0);

/** For each opening, the place in `PATTERNS` of the signs that start with it, counted from 1. */
const OPENINGS = new Uint8Array(0x8000);
const PATTERNS = [...new Set(SIGNS.map(([, text]) => openingOf(text)))].map((opening, i) => {
  OPENINGS[opening] = i + 1;
  const signs = SIGNS.filter(([, text]) => openingOf(text) === opening);
  return new RegExp(signs.map(([before, text, after]) => before + literal(text) + after).join('|'), 'iy');
});
const SCRATCH = Buffer.alloc(65_536);

/**
 * False when the text has no secret, however deeply it is escaped. Every span passes through here, and looking up three
 * bytes at a time is several times quicker than searching with one pattern.
 */
export function mayHoldSecret(text: string): boolean {
  const bytes = text.length > SCRATCH.length ? Buffer.allocUnsafe(text.length) : SCRATCH;
  const length = bytes.write(text, 'latin1');
  const openings = OPENINGS;
  for (let i = 0, state = 0; i < length; i++) {
    state = shift(state, bytes[i] as number);
    if (openings[state] === 0) continue;
    const pattern = PATTERNS[(openings[state] as number) - 1] as RegExp;
    pattern.lastIndex = i - 2;
    if (pattern.test(text)) return true;
  }
  return CHINESE_SIGN.test(text);
}
