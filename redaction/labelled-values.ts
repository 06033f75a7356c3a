import type { Place } from './json-text.js';
import type { Match } from './matches.js';

export interface LabelledValue extends Match {
  place: Place;
}

const LABEL =
  /[{}]|\n\n|(?<![\p{L}\d_])(date of birth|(?:first|last|full|customer|phone|card|passport|birth|zip|postal) [a-z]{2,8}|[\p{L}\d_]{1,40})\\?["'*]{0,2} ?[:=：]\*{0,2} {0,8}/giu;
const VALUE = /\\?"([^"\\\n]{1,300})\\?"|'([^'\n]{1,300})'|[^\s"'{}[\]()][^\n"{}[\];|&，。；]{0,299}/uy;
const NEXT_LABEL =
  /(?:[,.] +(?:\p{L}{1,12} ){0,2}|\s+(?:(?:first|last|full|phone|date of) )?)[\p{L}_]{1,40} ?[:=：]|,? (?:and|but)\b|(?<=\p{L}{4}|\d)\. |[!?]|\.?\s*$/iu;

/**
 * The keyed values of text that is not JSON: `DOB: 1990-04-05` on a form, a printed Python dict, or JSON that was cut
 * short. Braces and blank lines say which belong together.
 */
export function labelledValues(text: string): LabelledValue[] {
  const values: LabelledValue[] = [];
  const outer: Place[] = [];
  let place: Place = { key: '', siblings: [] };
  for (const { 0: spelled, 1: key, index } of text.matchAll(LABEL)) {
    if (key === undefined) {
      if (spelled === '{') outer.push(place);
      place = (spelled === '}' ? outer.pop() : undefined) ?? { key: '', siblings: [], parent: outer.at(-1) };
      continue;
    }
    place = { ...place, key };
    place.siblings.push(key);
    VALUE.lastIndex = index + spelled.length;
    const found = VALUE.exec(text);
    if (!found) continue;
    const quoted = found[1] ?? found[2];
    const value = quoted ?? found[0].slice(0, found[0].search(NEXT_LABEL));
    // Without quotes, words in lower case are a sentence about the thing, as in "Address: ask the user".
    if (quoted === undefined && !/^[^\p{Ll}]/u.test(value)) continue;
    if (quoted === undefined && /(?: \p{Ll}+){2}/u.test(value) && !/^\d/.test(value)) continue;
    const start = found.index + found[0].indexOf(value);
    values.push({ start, end: start + value.length, place });
  }
  return values;
}
