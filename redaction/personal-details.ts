import type { Leaf } from './json-text.js';
import { labelledValues } from './labelled-values.js';
import { extentOf, type Match, withoutOverlaps } from './matches.js';
import { holdsOtherNumbers, type PersonalKind, personalKindAt } from './personal-keys.js';

export interface PersonalDetail extends Match {
  kind: PersonalKind;
  /** Shared by the details of one object, such as a first and a last name. Absent when no key names the detail. */
  group?: object;
}

const EMAIL = /(?<![\w.%+-])[\w.%+-]{1,64}(?:@|%40)(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}(?![a-z\d-])/gi;

/** A number of its own: not part of an id, a longer number or an amount. */
const alone = (pattern: RegExp): RegExp =>
  new RegExp(`(?<![\\w#$€£¥]|[\\dA-Za-z][.-]|\\d,)(?:${pattern.source})(?![A-Za-z\\d]|[.-]\\d)`, 'g');

const NUMBERS: [PersonalKind, RegExp, isValid?: (value: string) => boolean][] = [
  ['identity', alone(/[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dXx]/)],
  ['identity', alone(/\d{3}-\d\d-\d{4}/)],
  ['identity', alone(/[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?/), isIban],
  ['card', alone(/[2-6]\d{3}(?:\d{9,15}|[ -]\d{6}[ -]\d{4,5}|(?:[ -]\d{4}){3})/), passesLuhn],
  ['card', alone(/62\d\d(?: \d{4}){3} \d{3}/), passesLuhn],
  ['phone', alone(/(?:\+?86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}/)],
  ['phone', alone(/(?:\+?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}/)],
  ['phone', alone(/\+[1-9](?:[ .-]?\(?\d\)?){6,13}[ .-]?\d/)],
  ['phone', alone(/0\d{2,3}-\d{7,8}|0\d{2,4} \d{3,4} \d{3,4}/)],
];

/** Values that the words before them give away. Each is the last group of its pattern. */
const INTRODUCED: [PersonalKind, RegExp][] = [
  [
    'phone',
    /(?:\b(?:phone|mobile|cell|tel)(?: number)?(?: is)?|\b(?:call|text|reach) me (?:at|on)|(?:电话|手机)号?码?[是为]?)[:： ]{0,2}(\d(?:[ .-]?\d){6,14})(?!\d)/gi,
  ],
  ['card', /(?:\bcard(?: number| no\.?)?(?: is)?|卡号[是为]?)[:： ]{0,2}(\d(?:[ -]?\d){12,18})(?!\d)/gi],
  [
    'identity',
    /(?:\b(?:passport|ssn|social security|driver'?s licen[cs]e|national id)(?: number| no\.?)?(?: is)?|(?:护照|身份证)号?码?[是为]?)[:：# ]{0,3}([a-z]{0,3}\d{6,18}[a-z]?)\b/gi,
  ],
];

/** The personal details in one leaf: all of it when its key says so, else what its text shows. */
export function personalDetailsIn({ type, value, place }: Leaf): PersonalDetail[] {
  const kind = personalKindAt(value, place);
  if (kind) return [{ kind, start: 0, end: value.length, group: place.siblings }];
  if (type === 'number' || value.length < 5) return [];

  const details: PersonalDetail[] = emailsIn(value).map((email) => ({ kind: 'email', ...extentOf(email) }));
  if (holdsOtherNumbers(place)) return details;
  for (const { start, end, place } of /[:=：]/.test(value) ? labelledValues(value) : []) {
    const kind = personalKindAt(value.slice(start, end), place);
    if (kind) details.push({ kind, start, end, group: place.siblings });
  }
  return withoutOverlaps(/\d{3}|\+\d/.test(value) ? [...details, ...numbersIn(value)] : details);
}

export function emailsIn(text: string): RegExpExecArray[] {
  return /@|%40/.test(text) ? [...text.matchAll(EMAIL)] : [];
}

function* numbersIn(text: string): Generator<PersonalDetail> {
  for (const [kind, pattern, isValid] of NUMBERS) {
    for (const found of text.matchAll(pattern)) {
      if (isValid?.(found[0]) ?? true) yield { kind, ...extentOf(found) };
    }
  }
  for (const [kind, pattern] of INTRODUCED) {
    for (const found of text.matchAll(pattern)) {
      const { end } = extentOf(found);
      yield { kind, start: end - (found[1]?.length ?? 0), end };
    }
  }
}

export function passesLuhn(number: string): boolean {
  const digits = [...number.replace(/\D/g, '')].reverse().map(Number);
  return digits.reduce((sum, digit, i) => sum + (i % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit), 0) % 10 === 0;
}

function isIban(number: string): boolean {
  const compact = number.replaceAll(' ', '');
  const digits = [...(compact.slice(4) + compact.slice(0, 4))].map((char) => Number.parseInt(char, 36)).join('');
  return compact.length >= 15 && BigInt(digits) % 97n === 1n;
}
