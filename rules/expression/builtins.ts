import type { Environment } from 'jsonata';
import { FUNCTIONS } from '../functions/index.js';
import { exactKey, isMasked, MASKED } from '../functions/values.js';
import { OutOfTime } from './budget.js';
import { andThen } from './eventually.js';
import { jsonata } from './jsonata.js';
import { Pattern } from './pattern.js';
import type { Scope } from './scope.js';
import { giveUp, isTruthy, lookup, type Sequence, sequenceOf } from './values.js';

export interface LibraryFunction {
  _jsonata_function: true;
  implementation(...args: never[]): unknown;
  signature?: { validate(args: unknown[], context: unknown): unknown[] };
}

export const ON_ENTRY = Symbol.for('jsonata.__evaluate_entry') as unknown as string;
export const ON_EXIT = Symbol.for('jsonata.__evaluate_exit') as unknown as string;

const MAX_JOINED_LENGTH = 50_000_000;

/** Those that are synchronous in the library, and give the same answer each time. */
const PURE = `sum count max min average string substring substringBefore substringAfter lowercase uppercase length trim
  pad join formatNumber formatBase formatInteger parseInteger number floor ceil round abs sqrt power boolean not zip keys
  lookup append exists spread merge reverse error assert type distinct base64encode base64decode encodeUrlComponent
  encodeUrl decodeUrlComponent decodeUrl fromMillis clone`.split(/\s+/);
const OTHERS = 'contains match replace split sort map filter single reduce sift each toMillis'.split(' ');
export const UNSTEADY = ['now', 'millis', 'random', 'shuffle'];

export const FUNCTION_NAMES = [...PURE, ...OTHERS, ...UNSTEADY, ...Object.keys(FUNCTIONS)];

/** The library exports no functions, but shows its environment to a hook, which it calls before its first `await`. */
function libraryEnvironment(): Environment {
  let environment: Environment | undefined;
  const probe = jsonata('0');
  probe.assign(ON_ENTRY, (_node: unknown, _input: unknown, shown: Environment) => {
    environment = shown;
  });
  void probe.evaluate(undefined);
  return environment as Environment;
}

const library = libraryEnvironment();

/** Their answer for a mask says nothing about the value behind it. */
const TEXT_READERS = 'length contains match substring substringBefore substringAfter split'.split(' ');
/** The name that the scope is bound to. No expression can spell it. */
export const SCOPE = '(scope)';

/** Notes a mask as missing evidence. The compiled path has no scope here, so it leaves masks to the library. */
function notingMasks(name: string): LibraryFunction {
  const original: LibraryFunction = library.lookup(name);
  // The library reads the parameters' names for a partial call, and their number for `$map`.
  function implementation(this: { environment?: Environment }, text: never, second: never, third: never): unknown {
    const result = original.implementation.call(this, text, second, third);
    if (!isMasked(text)) return result;
    const scope: Scope = this.environment?.lookup(SCOPE) ?? giveUp();
    return andThen(result, (answer) => {
      if (answer !== true) scope.functions.unknown(MASKED);
      return answer;
    });
  }
  Object.defineProperty(implementation, 'length', { value: original.implementation.length });
  return { ...original, implementation };
}

/**
 * Stand-ins, on both paths, for functions that read text, and for those that no guard could interrupt: `$distinct` is
 * quadratic in the library.
 */
export const REPLACED: Record<string, LibraryFunction> = {
  ...Object.fromEntries(TEXT_READERS.map((name) => [name, notingMasks(name)])),
  distinct: {
    ...library.lookup('distinct'),
    implementation(items: Sequence | undefined) {
      if (!Array.isArray(items) || items.length <= 1) return items;
      const seen = new Set<string>();
      const firsts = items.filter((item) => seen.size < seen.add(exactKey(item)).size);
      return items.sequence ? sequenceOf(firsts) : firsts;
    },
  },
  join: {
    ...library.lookup('join'),
    implementation(texts: string[] | undefined, separator: string | undefined) {
      const length = texts?.reduce((sum, text) => sum + text.length + (separator?.length ?? 0), 0) ?? 0;
      if (length > MAX_JOINED_LENGTH) throw new OutOfTime('$join would build too long a text');
      return texts?.join(separator ?? '');
    },
  },
};

export type Builtin = (args: unknown[], context: unknown) => unknown;

const FOCUS = { createSequence: (...first: unknown[]): Sequence => sequenceOf(first) };

function borrow(name: string): Builtin {
  const { implementation, signature }: LibraryFunction = REPLACED[name] ?? library.lookup(name);
  return (args, context) => implementation.apply(FOCUS, signature?.validate(args, context) as never[]);
}

const libraryString = borrow('string');

export function textOf(value: unknown): string {
  return typeof value === 'string' ? value : ((libraryString([value], undefined) as string | undefined) ?? '');
}

/**
 * By name and number of arguments: the commonest calls, which skip the library's check of its signature, and the
 * simple forms of functions that are asynchronous there.
 */
const DIRECT: Record<string, Builtin> = {
  'exists/1': ([value]) => value !== undefined,
  'count/1': ([value]) => (Array.isArray(value) ? value.length : Number(value !== undefined)),
  'not/1': ([value]) => (value === undefined ? undefined : !isTruthy(value)),
  'boolean/1': ([value]) => (value === undefined ? undefined : isTruthy(value)),
  'string/1': ([value]) => (value === undefined ? undefined : textOf(value)),
  'lowercase/1': ([text]) => (text === undefined ? undefined : asText(text).toLowerCase()),
  'lookup/2': ([value, key]) => lookup(value, asText(key)),
  'contains/2': ([text, part]) => {
    if (!(part instanceof Pattern)) asText(part);
    if (text === undefined) return undefined;
    return part instanceof Pattern ? part.test(asUnmasked(text)) : asUnmasked(text).includes(part as string);
  },
  'split/2': ([text, separator]) => {
    asText(separator);
    return text === undefined ? undefined : asUnmasked(text).split(separator as string);
  },
  'sort/1': ([value]) => {
    if (!Array.isArray(value)) return value === undefined ? undefined : [value];
    if (value.length <= 1) return value;
    if (!value.every(Number.isFinite)) value.forEach(asText);
    return value.toSorted((a, b) => (a < b ? -1 : Number(a > b)));
  },
};

function asText(value: unknown): string {
  return typeof value === 'string' ? value : giveUp();
}

function asUnmasked(value: unknown): string {
  return isMasked(value) ? giveUp() : asText(value);
}

/** A built-in function for the compiled path, if there is one for this call. */
export function builtin(name: string, argumentCount: number): Builtin | undefined {
  return DIRECT[`${name}/${argumentCount}`] ?? (PURE.includes(name) ? borrow(name) : undefined);
}
