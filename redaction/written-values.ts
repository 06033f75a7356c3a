import { SCHEME } from './http-secrets.js';
import { type Match, matchAt } from './matches.js';

/** A value as code, a config file or a sentence writes it. */
export interface WrittenValue extends Match {
  value: string;
  /** `open` has a quote before it and none after: the text was cut, or the quote closes something else. */
  quotes: 'both' | 'open' | 'none';
}

/** What languages put around a string that is still only that string. */
const WRAPPER =
  /(?:(?:(?:new )?(?:String(?:::from)?|Secret(?:Str|String)?(?:::new)?|\[\]byte|Some|Buffer\.from|aws\.String)\(|ConvertTo-SecureString (?:-String )?|\(\s{0,40}|\[)?[bruNE@]?(?:""(?="[^"\s]))?)(?=\\*["'`])/y;
const QUOTED =
  /(")((?:[^"\\\n]|\\.){1,4000})"|(')((?:[^'\\\n]|\\[^'n]|\\'(?=\w)|''(?=\w)){1,4000})'|(\\{1,15}["']|`)([^"`\\\n]{1,4000}?)\5/y;
const BARE =
  /(\\{0,15}["'`]|\*\*|)((?:\+?(?:bearer|basic|token|bot|api-?key|ssws|negotiate|ntlm)[ +])?(?:(?!&[\w.%[\]-]{1,40}=)[!#-&(-+\--:=?-[^_a-z|~])+)/iy;
/** A line of an env file has nothing after its value, so punctuation is part of that. */
const REST_OF_LINE = /()([^\s"'`\\(][^\s"'`\\]{0,4000}[^\s"'`\\,;.)])(?=\r?\n|$)/y;
/** A call, an index, a member, or a variable with a mark such as `$` or `&` before it. */
const CODE =
  /^[&*:!@$-]{0,2}[A-Za-z_][\w.:?]*(?:[([]|-$)|^[!$@]?[A-Za-z_]+\d?(?:(?:\??\.|::)[A-Za-z_]+\d?)+$|^(?:&|\$|@|:|\*\*?)[A-Za-z_]+$|^[(=]|^\w*(?:password|PASSWORD|TOKEN|KEY)=./;
/** `Summer.Time1`, `Summer9-`, `(Summer9x`: capitalised words with a digit are likelier a password. */
const ONLY_LIKE_CODE = /^(?=.*\d)[(!]?[A-Z][a-z][A-Za-z\d]*(?:\.[A-Z][a-z][A-Za-z\d]*)?-?$/;
const WORD = /[^\s"'`\\]{1,200}(?=\r?\n|\\+n|$)/y;

/** The last word of a line, with all its punctuation, as a program prints a password that it has generated. */
export function readLastWord(text: string, at: number): WrittenValue | undefined {
  const value = matchAt(WORD, text, at)?.[0];
  return value ? { value, start: at, end: at + value.length, quotes: 'none' } : undefined;
}

export function readValue(text: string, at: number, fillsLine = false): WrittenValue | undefined {
  const quoted = matchAt(QUOTED, text, at + (matchAt(WRAPPER, text, at)?.[0].length ?? 0));
  const line = !quoted && fillsLine ? matchAt(REST_OF_LINE, text, at) : null;
  // A connection string or a query has more settings on its line.
  const wholeLine = line && !/[;&,][\w.%[\]-]+=/.test(line[0]) ? line : null;
  const found = quoted ?? wholeLine ?? matchAt(BARE, text, at);
  if (!found) return undefined;
  const [opening = '', spelled = ''] = found.slice(1).filter((group) => group !== undefined);
  const scheme = SCHEME.exec(spelled)?.[0] ?? '';
  const value = quoted ? spelled.slice(scheme.length) : withoutPunctuation(spelled.slice(scheme.length));
  const start = found.index + opening.length + scheme.length;
  return { value, start, end: start + value.length, quotes: quoted ? 'both' : opening ? 'open' : 'none' };
}

/** Whether a value without quotes is an expression, which only says where the secret comes from. */
export function isCode(value: string): boolean {
  return CODE.test(value) && !ONLY_LIKE_CODE.test(value);
}

function withoutPunctuation(value: string): string {
  let end = value.length;
  while (end > 0 && '.:?)*'.includes(value.charAt(end - 1))) end--;
  return value.slice(0, end);
}
