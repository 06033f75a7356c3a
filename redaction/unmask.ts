import { isObject, type Trace, toolCalls } from '../trace/index.js';
import { unescaped } from './escapes.js';
import { isMask, MASK, maskOf } from './mask.js';
import { TOKEN } from './secret-formats.js';
import { UNSURE } from './secrets.js';

/** A known format is masked wherever it stands. Only these kinds depend on their surroundings. */
const KINDS = [UNSURE, TOKEN];
const SHORTEST = 3;
const SHORTEST_TOKEN = 24;
const LONGEST = 4000;
const MAX_REMEMBERED = 50_000;

/** Ways to cut a text into what may be a value: at spaces, at quotes, at brackets, as a URL, and at all but a word's own marks. */
const PIECES = [
  /\S+/g,
  /(?<=(["'`]))[^"'`\n]{1,200}(?=\1)/g,
  /[!#-&*+\--:=?-Z^_a-z|~]+/g,
  /[^\s=&/?"']+/g,
  /[\w.~+-]+/g,
];

type Value = string | number;

/**
 * Each message is masked by itself, so a value can be masked under `password` and stand bare in the user's words. Rules
 * would see two values. The function that this gives finds such values by their masks' hash, and puts them back, so
 * that rules read what the agent read. It shows nothing that the trace did not already hold, and a value that is masked
 * everywhere stays so. A trace with nothing to put back is returned as it is.
 */
export function createUnmasker(key: string): (trace: Trace) => Trace {
  // Hashing is most of the work, and most words come in every trace.
  const hashes = new Map<string, string>();
  const hashOf = (text: string): string => {
    let hash = hashes.get(text);
    if (hash === undefined) {
      if (hashes.size >= MAX_REMEMBERED) hashes.clear();
      hash = hashIn(maskOf(UNSURE, text, key));
      if (text.length <= SHORTEST_TOKEN) hashes.set(text, hash);
    }
    return hash;
  };

  return (trace) => {
    const content = { ...trace, tools: [] };
    const leaves = new Set<Value>();
    collectLeaves(content, leaves);
    const masks = masksIn(leaves);
    if (masks.size === 0) return trace;
    const shortest = [...masks.values()].includes(UNSURE) ? SHORTEST : SHORTEST_TOKEN;
    const values = new Map<string, Value>();
    for (const candidate of candidatesIn(leaves, shortest)) {
      const hash = hashOf(String(candidate));
      if (masks.has(hash) && !values.has(hash)) values.set(hash, candidate);
    }
    if (values.size === 0) return trace;
    const unmasked = withValues(content, values) as Trace;
    return { ...unmasked, tools: toolCalls(unmasked.steps) };
  };
}

function hashIn(mask: string): string {
  return mask.slice(mask.lastIndexOf('-') + 1);
}

function collectLeaves(value: unknown, leaves: Set<Value>): void {
  if (typeof value === 'string' || typeof value === 'number') leaves.add(value);
  else if (Array.isArray(value)) for (const item of value) collectLeaves(item, leaves);
  else if (isObject(value)) {
    for (const name of Object.keys(value)) {
      leaves.add(name);
      collectLeaves(value[name], leaves);
    }
  }
}

/** The kinds of the masks, by hash. */
function masksIn(leaves: Set<Value>): Map<string, string> {
  const masks = new Map<string, string>();
  for (const leaf of leaves) {
    if (typeof leaf !== 'string' || !leaf.includes('masked-')) continue;
    for (const [mask, kind = ''] of leaf.matchAll(MASK)) if (KINDS.includes(kind)) masks.set(hashIn(mask), kind);
  }
  return masks;
}

/** Whole values come first: a mask does not say whether it hid a number or a string, and they are the best guide. */
function candidatesIn(leaves: Set<Value>, shortest: number): Set<Value> {
  const fits = ({ length }: string): boolean => length >= shortest && length <= LONGEST;
  const candidates = new Set([...leaves].filter((leaf) => fits(String(leaf))));
  for (const leaf of leaves) {
    if (typeof leaf !== 'string' || leaf.length <= shortest) continue;
    // JSON inside a string has its line breaks as escapes.
    for (const text of new Set([leaf, unescaped(leaf).replace(/\\+[nrt]/g, '\n')])) {
      for (const pattern of PIECES) {
        for (const piece of text.match(pattern) ?? []) {
          if (!fits(piece) || candidates.has(piece)) continue;
          candidates.add(piece);
          const word = piece.replace(/^[*_#]+/, '');
          for (const trimmed of [word.replace(/[.,;:?*_]{1,4}$/, ''), word.replace(/[.,;:?*_!]{1,4}$/, '')]) {
            if (fits(trimmed)) candidates.add(trimmed);
          }
        }
      }
    }
  }
  return candidates;
}

function withValues(value: unknown, values: Map<string, Value>): unknown {
  if (Array.isArray(value)) return value.map((item) => withValues(item, values));
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withValues(item, values)]));
  }
  if (typeof value !== 'string' || !value.includes('masked-')) return value;
  const whole = isMask(value) ? values.get(hashIn(value)) : undefined;
  return whole ?? value.replace(MASK, (mask) => String(values.get(hashIn(mask)) ?? mask));
}
