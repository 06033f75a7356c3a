import type { Match } from './matches.js';

export interface Replacement extends Match {
  text: string;
}

/** A phrase as it was found, with a little of the text on each side. */
export interface Sighting {
  value: string;
  before: string;
  after: string;
  /** Whether the key above it says that it is a personal detail. */
  isKeyed: boolean;
}

/** Gives a sighting's stand-in, or nothing when it is only a look-alike. */
export type Rewrite = (sighting: Sighting) => string | undefined;

interface Node {
  next: Map<string, Node>;
  mayBreak?: boolean;
  rewrite?: Rewrite;
}

const MAX_BREAK = 3;
const SURROUNDINGS = 24;
const WORD_CHAR = /[\p{L}\p{N}]/u;
const WORD = /\p{sc=Han}|\p{N}+|(?:(?!\p{sc=Han})[\p{Lu}\p{M}])+\p{Ll}*|(?:(?![\p{sc=Han}\p{Lu}])[\p{L}\p{M}])+/gu;

const ASCII = Array.from({ length: 128 }, (_, code) => foldAny(String.fromCharCode(code)));

/** A character without its case and accent, or nothing for a separator. */
function fold(char: string): string {
  return ASCII[char.charCodeAt(0)] ?? foldAny(char);
}

function foldAny(char: string): string {
  return WORD_CHAR.test(char) ? char.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase() : '';
}

export function folded(text: string): string {
  return [...text].map(fold).join('');
}

/**
 * Finds known phrases in one pass, whatever their letter case, accents and separators: "José Ruiz" is also
 * `jose_ruiz`, `JoseRuiz` and `joseruiz7`. A phrase starts and ends with a word, so "Ann" is not in "annual".
 */
export class Phrases {
  private readonly root: Node = { next: new Map() };

  /** A phrase that is already known keeps its first rewrite. */
  add(phrase: string, rewrite: Rewrite): void {
    let node = this.root;
    for (const char of phrase) {
      const letter = fold(char);
      if (letter === '') {
        node.mayBreak = true;
        continue;
      }
      const next = node.next.get(letter) ?? { next: new Map() };
      node.next.set(letter, next);
      node = next;
    }
    node.rewrite ??= rewrite;
  }

  replacementsIn(text: string, isKeyed: boolean): Replacement[] {
    const words = [...text.matchAll(WORD)];
    let ends: Set<number> | undefined;
    const replacements: Replacement[] = [];
    for (const { index: start } of words) {
      if (!this.root.next.has(fold(text.charAt(start))) && text.charCodeAt(start) < ASCII.length) continue;
      for (const { end, rewrite } of this.phrasesAt(text, start)) {
        ends ??= new Set(words.map((word) => word.index + word[0].length));
        if (!ends.has(end)) continue;
        const before = text.slice(Math.max(0, start - SURROUNDINGS), start);
        const standIn = rewrite({
          value: text.slice(start, end),
          before,
          after: text.slice(end, end + SURROUNDINGS),
          isKeyed,
        });
        if (standIn !== undefined) replacements.push({ start, end, text: standIn });
      }
    }
    return replacements;
  }

  private *phrasesAt(text: string, start: number): Generator<{ end: number; rewrite: Rewrite }> {
    let node: Node | undefined = this.root;
    let gap = 0;
    for (let end = start; node && end < text.length; ) {
      const char = String.fromCodePoint(text.codePointAt(end) ?? 0);
      const letter = fold(char);
      end += char.length;
      if (letter !== '') {
        gap = 0;
        node = node.next.get(letter);
      } else if (!/\p{M}/u.test(char) && (!node.mayBreak || ++gap > MAX_BREAK)) return;
      if (node?.rewrite && gap === 0) yield { end, rewrite: node.rewrite };
    }
  }
}

/** `standIn` in the letter case of `original`. */
export function inCaseOf(original: string, standIn: string): string {
  if (original === original.toUpperCase()) return original === original.toLowerCase() ? standIn : standIn.toUpperCase();
  return original === original.toLowerCase() ? standIn.toLowerCase() : standIn;
}
