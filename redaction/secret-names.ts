import { matchAt } from './matches.js';
import { CHINESE_SECRET_WORD, isQualifier, type KeyMeaning, meaningOf, SECRET_WORDS } from './secret-keys.js';

/** A name such as `DB_PASSWORD`, in text that is not JSON. */
export interface Name {
  text: string;
  meaning: KeyMeaning;
  start: number;
  end: number;
}

const WORD = new RegExp(`${SECRET_WORDS.join('|')}|${CHINESE_SECRET_WORD.source}`, 'gi');
/** From a secret's word: the rest of its name, and behind it the name's start and the word before that. */
const AROUND = new RegExp(
  `(?<=(?:([A-Za-z]{1,14}) )?((?:\\w[\\w.-]{0,48})?))(?:${CHINESE_SECRET_WORD.source}|(?:\\w|[.-](?=[A-Za-z\\d])){1,56})`,
  'y',
);
/** "Pass" is a verb too, and test runners start their lines with "PASS:". */
const AFTER_PASS = /[\\"']{0,16} ?=|(?<!PASS)[\\"']{0,16}:|(?<=--pass) |(?<=<pass)>/y;

/** The name that the word at `at` is a part of. */
export function nameAt(text: string, at: number): Name {
  const [rest = '', previous = '', spelled = ''] = matchAt(AROUND, text, at) ?? [];
  // In "\\nPASSWORD" the n belongs to the escape.
  const unescaped = (word: string, start: number): string =>
    text[start - 1] === '\\' ? word.replace(/^[nrt]/, '') : word;
  const opening = unescaped(spelled, at - spelled.length);
  const name = opening + rest;
  const qualifier = opening === '' ? unescaped(previous, at - 1 - previous.length) : '';
  const meaning = meaningOf(qualifier && isQualifier(qualifier) ? `${qualifier} ${name}` : name);
  return { text: name, meaning, start: at - opening.length, end: at + rest.length };
}

/** The first name of a secret that has its word at `from` or later. */
export function nextName(text: string, from: number): Name | undefined {
  for (let word = matchAt(WORD, text, from); word; ) {
    const name = nameAt(text, word.index);
    const isOtherPass = /^pass$/i.test(name.text) && !matchAt(AFTER_PASS, text, name.end);
    if (name.meaning !== 'none' && !isOtherPass) return name;
    word = matchAt(WORD, text, Math.max(name.end, word.index + 1));
  }
  return undefined;
}
