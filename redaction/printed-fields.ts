import type { Place } from './json-text.js';
import { noteTrait, type Traits } from './traits.js';

export interface PrintedField {
  place: Place;
  /** Where its value starts. */
  at: number;
  /** Where its key starts on its line. */
  column: number;
}

interface PrintedObject {
  /** The column of its keys. */
  column: number;
  isBracketed?: boolean;
  parent?: Place;
  last?: Place;
  traits: Traits;
}

/** A line's start, with a listing's number, and then the indentation with a diff's mark or a list's dash in it. */
const LINE = /(?:\r?\n|\\{1,15}n)(?: {0,8}\d{1,6}[\t→])?(?<indent>[ \t+~-]*)/;
const BRACKET = /(?<opening>\{ ?|<[a-z][\w-]{0,40}(?=\s) ?)|(?<closing>\}|(?<![=-])>)/;
const KEY =
  /(?:\\{0,15}["'])?(?<![\w.])(?<key>[\w.][\w./-]{0,100})(?:(?:\\{0,15}["'])? {0,20}(?:=>|=|:(?![\w/])|(?<=["']):) {0,20}|(?<=--\w{1,20}) )/;
/** A value of one word is passed over, since it may hold brackets, or what reads as a key. */
const WORD = /\\{0,15}["'](?![{[])(?<quoted>[^\s"'\\]{0,4000})\\{0,15}["']|(?<bare>[^\s"'\\{}<>,]*)/;
/** The last choice passes over a word that is no key. */
const TOKEN = new RegExp(`${LINE.source}|${BRACKET.source}|${KEY.source}(?<word>${WORD.source})|\\w[\\w./-]*`, 'g');

/**
 * The fields of objects in text that is not JSON: YAML, HCL, a tag, a command's options, a printed dictionary, or JSON
 * that is cut short or stands in prose. Indentation and brackets say which belong together.
 */
export function printedFields(text: string): PrintedField[] {
  const fields: PrintedField[] = [];
  const open: PrintedObject[] = [];
  const begin = (column: number, isBracketed?: boolean): void => {
    const outer = open.at(-1);
    open.push({ column, isBracketed, parent: outer?.last ?? outer?.parent, traits: {} });
  };
  let lineStart = 0;
  // The first line gets a line break too, which moves every place by one.
  for (const { 0: token, index: shifted, groups = {} } of `\n${text}`.matchAll(TOKEN)) {
    const index = shifted - 1;
    const { indent, opening, closing, key, word = '', quoted, bare = '' } = groups;
    const end = index + token.length;
    if (indent !== undefined) {
      lineStart = end - indent.length;
      // A blank line ends nothing, but a list's dash and `---` start another object.
      if (/[\r\n]/.test(text.charAt(end)) && !indent.endsWith('---')) continue;
      const kept = indent.endsWith('---') ? -1 : indent.length - Number(indent.endsWith('- '));
      while (open.length > 0 && (open.at(-1) as PrintedObject).column > kept) open.pop();
      if (open.at(-1)?.column !== indent.length) begin(indent.length);
    } else if (opening) begin(end - lineStart, true);
    else if (closing && open.at(-1)?.isBracketed) open.pop();
    const object = open.at(-1);
    if (!key || !object) continue;
    object.last = { key, siblings: [], parent: object.parent, traits: object.traits };
    noteTrait(object.traits, key, quoted ?? bare);
    fields.push({ place: object.last, at: end - word.length, column: index - lineStart });
  }
  return fields;
}
