import { EFFECTS, type Effect, type Trace } from '../../trace/index.js';
import { Expression } from '../expression/expression.js';
import type { Entry } from '../files/drafts.js';
import { didYouMean } from '../files/problems.js';
import type { Price, ToolDeclaration } from '../files/schema.js';
import { alternativesOf, fitsName } from '../functions/globs.js';
import { entryOf } from '../functions/scope.js';
import { RuleParser } from '../parse-rule.js';

/** What one source says of a tool. Each field is a value, or an expression on the call. */
export interface Meaning {
  effect?: Effect | Expression;
  failed?: boolean | Expression;
  subject?: Expression;
  answer?: boolean | Expression;
  untrusted?: boolean | Expression;
}

const MOST_NAMES = 5000;
const FIXED = { trueStands: false, falseStands: false };

/** Entries by name or glob. */
export class NameTable<T> {
  readonly entries: readonly Entry<T>[];
  readonly #names: { name: string; entry: Entry<T> }[];
  readonly #found = new Map<string, Entry<T>[]>();

  constructor(entries: readonly Entry<T>[]) {
    this.entries = entries;
    const weight = (name: string): number =>
      name.includes('*') ? name.replaceAll('*', '').length : 1000 + name.length;
    this.#names = entries
      .flatMap((entry) => alternativesOf(entry.key).map((name) => ({ name, entry })))
      .sort((a, b) => weight(a.name) - weight(b.name));
  }

  /** The entries that fit, the closest last: a name after a glob, a longer glob after a shorter, then as written. */
  find(name: string): Entry<T>[] {
    if (this.#found.size >= MOST_NAMES) this.#found.clear();
    return entryOf(this.#found, name, () =>
      this.#names.filter((one) => fitsName(one.name, name.slice(-200))).map(({ entry }) => entry),
    );
  }
}

/** The `tools:` of some files. An entry is compiled when a tool first needs it. */
export class ToolTable extends NameTable<ToolDeclaration> {
  readonly #compiled = new Map<Entry<ToolDeclaration>, Meaning>();
  readonly #meanings = new Map<string, Meaning | null>();

  /** Each field comes from the closest entry that has it. */
  meaningOf(tool: string): Meaning | undefined {
    if (this.entries.length === 0) return undefined;
    let meaning = this.#meanings.get(tool);
    if (meaning === undefined) {
      if (this.#meanings.size >= MOST_NAMES) this.#meanings.clear();
      const found = this.find(tool).map((entry) => this.compile(entry));
      meaning = found.length > 0 ? (Object.assign({}, ...found) as Meaning) : null;
      this.#meanings.set(tool, meaning);
    }
    return meaning ?? undefined;
  }

  /** Problems gather on the entry's file. */
  compile(entry: Entry<ToolDeclaration>): Meaning {
    return entryOf(this.#compiled, entry, compileMeaning);
  }
}

/** What a set of rule files says of tools and models. */
export interface Declarations {
  tools: ToolTable;
  prices: NameTable<Price>;
}

function compileMeaning({ yaml, path, key, value }: Entry<ToolDeclaration>): Meaning {
  const definition = { id: key, each: true };
  const blank = { overridden: new Map(), lets: new Map(), isOff: false, isTuned: false };
  const parser = new RuleParser({ yaml, path, definition, ...blank });
  const meaning: Record<string, unknown> = {};
  for (const [field, given] of Object.entries(value)) {
    const word = field === 'effect' && /^\w+$/.test(String(given)) ? String(given).toLowerCase() : undefined;
    if (word !== undefined && !(EFFECTS as readonly string[]).includes(word)) {
      const message = `"effect" is read, write, unknown, or an expression that gives one.${didYouMean(word, EFFECTS)}`;
      yaml.report([...path, field], message, { rule: key });
    }
    const written = word === undefined && typeof given === 'string' ? parser.parse(field, given, 'step') : undefined;
    meaning[field] = written ? new Expression(written.ast, FIXED, 'compiled') : (word ?? given);
  }
  return meaning;
}

/** The `tools:` and `prices:` of a rule file, as plain data. */
export interface WrittenDeclarations {
  tools?: Record<string, ToolDeclaration>;
  prices?: Record<string, Price>;
}

/** The entries that apply to a trace or, with none, all of them. */
export function writeDeclarations({ tools, prices }: Declarations, trace?: Trace): WrittenDeclarations {
  const mapOf = <T>(table: NameTable<T>, names: string[] | undefined): Record<string, T> | undefined => {
    const used = new Set(names ? [...new Set(names)].flatMap((name) => table.find(name)) : table.entries);
    const map = new Map<string, T>();
    for (const { key, value } of table.entries.filter((entry) => used.has(entry)))
      map.set(key, { ...map.get(key), ...value });
    return map.size > 0 ? Object.fromEntries(map) : undefined;
  };
  const called = trace && [...(trace.history ?? []), ...trace.tools].flatMap(({ tool }) => tool ?? []);
  const offered = trace?.toolDefinitions?.map(({ name }) => name) ?? [];
  return {
    tools: mapOf(tools, called && [...called, ...offered]),
    prices: mapOf(
      prices,
      trace?.models.map(({ model }) => model),
    ),
  };
}
