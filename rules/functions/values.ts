import { isMask } from '../../redaction/index.js';
import { isObject } from '../../trace/index.js';
import { compilePattern } from '../expression/pattern.js';
import { timeOf } from './dates.js';
import { currencyOf, numberOf, rounded } from './numbers.js';
import type { FunctionScope } from './scope.js';

/** Calls `visit` on every text, number and boolean inside a value, with the key that it stands under. */
export function forEachLeaf(
  value: unknown,
  visit: (leaf: string | number | boolean, key: string) => void,
  key = '',
): void {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') visit(value, key);
  else if (Array.isArray(value)) for (const item of value) forEachLeaf(item, visit, key);
  else if (isObject(value)) for (const name of Object.keys(value)) forEachLeaf(value[name], visit, name);
}

/** The words of a value, keys included, one a line and free of JSON's escapes. */
export function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  let text = '';
  if (Array.isArray(value)) for (const item of value) text += `${textOf(item)}\n`;
  else if (isObject(value)) for (const key of Object.keys(value)) text += `${key}: ${textOf(value[key])}\n`;
  return text;
}

export function isNone(value: unknown): boolean {
  if (value === undefined || value === null) return true;
  if (typeof value === 'string') return value.trim() === '';
  if (Array.isArray(value)) return value.length === 0;
  return isObject(value) && Object.keys(value).length === 0;
}

/** Gives the answer of a search. Finding nothing in a mask says nothing about the value behind it. */
export function searched(scope: FunctionScope, value: unknown, isFound: boolean): boolean {
  if (!isFound && isMasked(value)) scope.unknown(MASKED);
  return isFound;
}

export const MASKED = 'the value is masked';

/** True when the text, or any item of a list, is as a whole a mask. */
export function isMasked(value: unknown): boolean {
  return typeof value === 'string' ? isMask(value) : Array.isArray(value) && value.some(isMasked);
}

/** True when the text, or any item of a list, matches. An object is searched as its JSON. */
export function matches(value: unknown, pattern: unknown): boolean {
  if (value === undefined || value === null) return false;
  if (Array.isArray(value)) return value.some((item) => matches(item, pattern));
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return (Array.isArray(pattern) ? pattern : [pattern]).some((one) => matchesOne(text, one));
}

function matchesOne(text: string, pattern: unknown): boolean {
  if (typeof pattern === 'number') return text.includes(String(pattern));
  if (typeof pattern !== 'string')
    return (pattern as Partial<RegExp> | null | undefined)?.test?.call?.(pattern, text) === true;
  try {
    // A text such as a URL, whose `?` a regex would not match, is also found as it stands.
    return compilePattern(pattern, 'i').test(text) || text.includes(pattern);
  } catch (error) {
    // Running out of time is the engine's to report.
    if (!(error instanceof SyntaxError)) throw error;
    // A text that is no pattern, such as "(beta", can only be meant as it stands.
    return text.toLowerCase().includes(pattern.toLowerCase());
  }
}

/** True when a text, or any key or value inside, holds one of the texts as it stands, in any letter case. */
export function includes(value: unknown, wanted: unknown): boolean {
  const text = textOf(value).toLowerCase();
  return [wanted]
    .flat()
    .some((one) => !isNone(one) && typeof one !== 'object' && text.includes(textOf(one).toLowerCase()));
}

/** Equal for equal JSON, whatever the order of its keys. */
export function exactKey(value: unknown, skipKey?: RegExp): string {
  if (Array.isArray(value)) return `[${value.map((item) => exactKey(item, skipKey))}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? '';
  let fields = '';
  for (const key of Object.keys(value).sort()) {
    if (!skipKey?.test(key)) fields += `${fields && ','}${JSON.stringify(key)}:${exactKey(value[key], skipKey)}`;
  }
  return `{${fields}}`;
}

/** Equal for values that people would call the same. */
export function meaningKey(value: unknown): string {
  if (typeof value === 'number') return String(rounded(value));
  if (typeof value === 'string') return textKey(value);
  // JSONata gives one match as a value and several as a list, so a list of one is its item.
  if (Array.isArray(value)) return value.length === 1 ? meaningKey(value[0]) : `[${value.map(meaningKey)}]`;
  if (!isObject(value)) return typeof value === 'boolean' ? `"${value}"` : 'null';
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${meaningKey(value[key])}`)}}`;
}

function textKey(value: string): string {
  const text = value.normalize('NFKC').trim();
  // Leading zeros and digits past a double's precision mark an id, in which every digit counts.
  if (/^-?\d{16,}$|^0\d+$|^\d+e\d+$/i.test(text)) return text.toLowerCase();
  const number = numberOf(text);
  if (number !== undefined) return String(rounded(number));
  const time = timeOf(text);
  return time === undefined ? JSON.stringify(text.toLowerCase().replace(/\s+/g, ' ')) : `@${time}`;
}

/** Nothing is the same as a missing value, not even another one. */
export function isSame(a: unknown, b: unknown): boolean {
  if (a === undefined || b === undefined) return false;
  if (a === b) return true;
  if (meaningKey(a) !== meaningKey(b)) return false;
  if (typeof a !== 'string' || typeof b !== 'string') return true;
  const [first, second] = [currencyOf(a), currencyOf(b)];
  return !first || !second || first === second;
}
