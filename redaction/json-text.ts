import { endOfString } from '../trace/index.js';
import { matchAt } from './matches.js';
import { isTelling, noteTrait, type Traits } from './traits.js';

/** Where a value stands in JSON. An array's items stand where the array does. */
export interface Place {
  /** The nearest key; empty at the top, and for a key itself. */
  key: string;
  /** The keys of the object that has `key`. */
  siblings: string[];
  /** Where that object stands. */
  parent?: Place;
  /** The tool that the object names, when it is a step or a fixture. */
  tool?: string;
  /** What the object's fields say that it is. */
  traits?: Traits;
  /** Set when `key` is the name in a {name, value} pair, and this is the value. */
  isLabelled?: boolean;
}

export interface Leaf {
  type: 'key' | 'string' | 'number';
  value: string;
  place: Place;
  /** For a string in an array: all the array's strings, and which of them it is. */
  item?: { list: string[]; index: number };
}

/** Gives a leaf's new value. A number that no longer reads as one becomes a string. */
export type Editor = (leaf: Leaf) => string;

/** JSON inside a string inside JSON, and so on. Deeper text is edited as prose. */
const MAX_ENCODINGS = 8;
const NOWHERE: Place = { key: '', siblings: [] };
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const IS_TRUE = /\s*:\s*true/y;
const LABEL_KEY =
  /^(?:(?:parameter|option|header|variable|attribute|tag|env)_?)?(?:name|key)$|^(?:field|label|header|selector)$/i;
const VALUE_KEY = /^(?:(?:parameter|option|header|variable|attribute|tag|env)_?)?values?$/i;

/**
 * Edits the keys, strings and numbers of JSON text, and of any JSON inside its strings. Editors see decoded values, so
 * they cannot break an escape, and all that they leave alone keeps its spelling. Other text is one string.
 */
export function editText(text: string, editor: Editor): string {
  return editString({ type: 'string', value: text, place: NOWHERE }, editor, 0);
}

function editString(string: Leaf, editor: Editor, encodings: number): string {
  const { value: text, place } = string;
  if (encodings > MAX_ENCODINGS || !isJson(text)) return editor(string);
  let edited = '';
  let copied = 0;
  for (const leaf of leavesOf(text, place)) {
    const value = leaf.type === 'string' ? editString(leaf, editor, encodings + 1) : editor(leaf);
    if (value === leaf.value) continue;
    edited += text.slice(copied, leaf.start);
    edited += leaf.type === 'number' && NUMBER.test(value) ? value : JSON.stringify(value);
    copied = leaf.end;
  }
  return edited + text.slice(copied);
}

function isJson(text: string): boolean {
  if (!/^\s*[[{"]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

interface Container {
  /** Where its next value stands. */
  next: Place;
  object?: {
    place: Place;
    keys: string[];
    traits: Traits;
    expectsKey: boolean;
    /** Whether the latest key can give a trait. */
    isTelling: boolean;
    label?: string;
    valuePlace?: Place;
    tool?: string;
  };
  list?: string[];
}

/** Reads valid JSON to its end before anything is edited, so that each leaf knows the keys that follow it. */
function leavesOf(json: string, top: Place): (Leaf & { start: number; end: number })[] {
  const leaves = [];
  const outer: Container[] = [];
  let container: Container = { next: top };
  const tokens = /[[\]{},"]|-?\d[\d.eE+-]*/g;
  for (let match = tokens.exec(json); match; match = tokens.exec(json)) {
    const { 0: token, index: start } = match;
    const { next: place, object, list } = container;
    if (token === '{' || token === '[') {
      outer.push(container);
      container =
        token === '{'
          ? { next: place, object: { place, keys: [], traits: {}, expectsKey: true, isTelling: false } }
          : { next: place, list: [] };
    } else if (token === '}' || token === ']') {
      // Headers, variables and form fields often come as {name, value} pairs, in either order.
      if (object?.valuePlace && object.label !== undefined) {
        Object.assign(object.valuePlace, { key: object.label, isLabelled: true });
      }
      container = outer.pop() ?? container;
    } else if (token === ',') {
      if (object) object.expectsKey = true;
    } else if (token !== '"') {
      leaves.push({ type: 'number' as const, value: token, place, start, end: tokens.lastIndex });
    } else {
      const end = endOfString(json, start) + 1;
      const spelled = json.slice(start + 1, end - 1);
      const value: string = spelled.includes('\\') ? JSON.parse(json.slice(start, end)) : spelled;
      tokens.lastIndex = end;
      if (object?.expectsKey) {
        object.expectsKey = false;
        object.keys.push(value);
        container.next = {
          key: value,
          siblings: object.keys,
          parent: object.place,
          tool: object.tool,
          traits: object.traits,
        };
        object.isTelling = isTelling(value);
        if (object.isTelling) noteTrait(object.traits, value, matchAt(IS_TRUE, json, end) ? 'true' : '');
        if (VALUE_KEY.test(value)) object.valuePlace = container.next;
        leaves.push({ type: 'key' as const, value, place: NOWHERE, start, end });
      } else {
        if (object && LABEL_KEY.test(place.key)) object.label = value;
        if (object?.isTelling) noteTrait(object.traits, place.key, value);
        if (object && place.key === 'tool') object.tool = value;
        const item = list && { list, index: list.push(value) - 1 };
        leaves.push({ type: 'string' as const, value, place, item, start, end });
      }
    }
  }
  return leaves;
}
