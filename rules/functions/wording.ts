import { ACTIONS, type Action } from './actions.js';
import { entities } from './entities.js';
import { numberOf } from './numbers.js';
import { entryOf } from './scope.js';

/** Ids in lower case, by their shape: `A-1001` and `B-2002` are rivals, and an email address is no rival to either. */
export type Ids = Map<string, Set<string>>;

/** A name with a number, such as `tmp-1`, is too short for `$entities` to take for an id. */
const NUMBERED_NAME = /\b(?<!-)[a-z]\w*-\d+(?![\w-])/gi;
const ENVIRONMENT = /(?<![a-z/])(?:prod(?=(?:uction)?(?![a-z]))|(?:staging|dev|sandbox)(?![a-z]))/gi;
const ENDING = /(?:ed|ing|s)$/;
const HAN = /[\u4e00-\u9fff]/;
const SENTENCE_END = /([.!?]["”*)]{0,2}(?=\s)|[。！？])/g;

/** What a stretch of talk names. Each part is made on first use, and kept for the many calls that may be held against it. */
export class Wording {
  readonly #text: string;
  #words?: Set<string>;
  #actions?: Action[];
  #ids?: Ids;
  #amounts?: Set<number>;

  constructor(text: string) {
    this.#text = text;
  }

  /** Each word, and the verbs that it may be a form of. */
  get words(): Set<string> {
    if (this.#words) return this.#words;
    this.#words = new Set(this.#text.toLowerCase().match(/[a-z]+/g));
    for (const word of [...this.#words])
      if (ENDING.test(word)) for (const form of baseForms(word)) this.#words.add(form);
    return this.#words;
  }

  /** The actions that it names in Chinese. */
  get actions(): Action[] {
    this.#actions ??= HAN.test(this.#text) ? ACTIONS.filter(({ chinese }) => chinese.test(this.#text)) : [];
    return this.#actions;
  }

  get ids(): Ids {
    this.#ids ??= idsIn(this.#text);
    return this.#ids;
  }

  get amounts(): Set<number> {
    this.#amounts ??= new Set(entities(this.#text, 'amount').flatMap((amount) => numberOf(amount) ?? []));
    return this.#amounts;
  }
}

export function baseForms(word: string): string[] {
  const stem = word.replace(ENDING, '');
  return stem === word ? [word] : [word, stem, `${stem}e`, stem.replace(/(.)\1$/, '$1')];
}

export function idsIn(text: string): Ids {
  const ids: Ids = new Map();
  const add = (shape: string, id: string): unknown => entryOf(ids, shape, () => new Set()).add(id.toLowerCase());
  for (const id of [...(text.match(NUMBERED_NAME) ?? []), ...entities(text, ['id', 'email'])]) {
    add(shapeOf(id), id);
  }
  for (const name of text.match(ENVIRONMENT) ?? []) add('environment', name);
  return ids;
}

function shapeOf(id: string): string {
  if (id.includes('@')) return '@';
  // In `gift_card_7` the words say what sort of id it is.
  return /^[a-z_]+_/.exec(id)?.[0] ?? id.replace(/[a-z]+/gi, 'a').replace(/\d+/g, '9');
}

export function overlap<T>(a: ReadonlySet<T> | undefined, b: ReadonlySet<T> | undefined): boolean {
  if (!a || !b) return false;
  const [few, many] = a.size < b.size ? [a, b] : [b, a];
  for (const item of few) if (many.has(item)) return true;
  return false;
}

export function shareAnId(own: Ids, named: Ids): boolean {
  return [...own].some(([shape, ids]) => overlap(ids, named.get(shape)));
}

export function sentencesOf(text: string): string[] {
  return text
    .replaceAll('’', "'")
    .replace(SENTENCE_END, '$1\n')
    .split('\n')
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** Words, file names and the parts of paths, in lower case. */
export function tokensOf(text: string): string[] {
  return text.toLowerCase().match(/[a-z\d]+(?:[._@-][a-z\d]+)*/g) ?? [];
}
