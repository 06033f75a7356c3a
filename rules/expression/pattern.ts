import { createRequire } from 'node:module';
import { type Context, createContext, Script } from 'node:vm';
import { type AST, RegExpParser } from '@eslint-community/regexpp';
import type { RE2JS } from 're2js';
import { OutOfTime } from './budget.js';

/** The native engine gets a text only when its worst case there is within this many steps, a few milliseconds. */
const NATIVE_STEPS = 20_000_000;
const WATCHDOG_MS = 2000;
const MAX_SOURCE_LENGTH = 10_000;
const CACHED_PATTERNS = 1000;

export type Match = (string | undefined)[] & { index: number };

/**
 * A regex that cannot hang. The native engine is the fastest, and runs wherever its backtracking is provably
 * bounded. Longer texts go to RE2, which is linear. What RE2 lacks (lookaround, backreferences) runs under a watchdog.
 */
export class Pattern {
  readonly #native: RegExp;
  readonly #safeLength: number;
  #linear: RE2JS | null | undefined;

  constructor(source: string, flags: string) {
    if (source.length > MAX_SOURCE_LENGTH) throw new SyntaxError(`A regex may have ${MAX_SOURCE_LENGTH} characters.`);
    this.#native = new RegExp(source, `${flags.replace(/[gy]/g, '')}g`);
    const mode = { unicode: flags.includes('u'), unicodeSets: flags.includes('v') };
    this.#safeLength = longestSafeText(new RegExpParser().parsePattern(source, 0, source.length, mode));
  }

  test(text: string): boolean {
    if (text.length > this.#safeLength) return this.#re2()?.test(text) ?? this.exec(text, 0) !== null;
    this.#native.lastIndex = 0;
    return this.#native.test(text);
  }

  /** The first match at or after `from`, with its groups. */
  exec(text: string, from: number): Match | null {
    this.#native.lastIndex = from;
    if (text.length <= this.#safeLength) return this.#native.exec(text);
    const matcher = this.#re2()?.matcher(text);
    if (!matcher) return execWatched(this.#native, text);
    if (from > text.length || !matcher.find(from)) return null;
    const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, group) => matcher.group(group) ?? undefined);
    return Object.assign(groups, { index: matcher.start() });
  }

  #re2(): RE2JS | null {
    if (this.#linear !== undefined) return this.#linear;
    const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof import('re2js');
    try {
      // RE2 would read a backreference as a character.
      const hasBackreference = /(?<!\\)(\\\\)*\\[1-9k]/.test(this.#native.source);
      this.#linear = hasBackreference ? null : RE2JS.compile(RE2JS.translateRegExp(this.#native));
    } catch {
      this.#linear = null;
    }
    return this.#linear;
  }
}

const patterns = new Map<string, Pattern>();

/** Throws a SyntaxError on a malformed pattern. */
export function compilePattern(source: string, flags = ''): Pattern {
  const key = `${flags}/${source}`;
  let pattern = patterns.get(key);
  if (!pattern) {
    // Patterns can come from trace data, so the cache has a bound.
    if (patterns.size === CACHED_PATTERNS) patterns.clear();
    pattern = new Pattern(source, flags);
    patterns.set(key, pattern);
  }
  return pattern;
}

let watched: { script: Script; context: Context } | undefined;

function execWatched(regex: RegExp, text: string): Match | null {
  watched ??= { script: new Script('run()'), context: createContext() };
  watched.context.run = (): Match | null => regex.exec(text);
  try {
    return watched.script.runInContext(watched.context, { timeout: WATCHDOG_MS });
  } catch {
    throw new OutOfTime(`the regex /${regex.source}/ backtracks too much`);
  }
}

function longestSafeText(pattern: AST.Pattern): number {
  let length = 2 ** 22;
  while (length >= 1 && !((length + 1) * searchBound(pattern, length).steps <= NATIVE_STEPS)) length >>= 1;
  return length || -1;
}

/** Upper bounds, from one start in a text of this length: the ways that a node can match, and the steps to try them all. */
function searchBound(node: AST.Node, length: number): { ways: number; steps: number } {
  switch (node.type) {
    case 'Alternative':
      return node.elements.reduce(
        (before, element) => {
          const { ways, steps } = searchBound(element, length);
          return { ways: before.ways * ways, steps: before.steps + before.ways * steps };
        },
        { ways: 1, steps: 0 },
      );
    case 'Quantifier': {
      const { ways, steps } = searchBound(node.element, length);
      const most = Math.min(node.max, node.min + length);
      const sumOfPowers = (from: number): number =>
        ways === 1 ? most - from + 1 : (ways ** (most + 1) - ways ** from) / (ways - 1);
      return { ways: sumOfPowers(node.min), steps: sumOfPowers(0) * steps };
    }
    case 'Backreference':
      return { ways: 1, steps: length };
    default: {
      const branches = 'alternatives' in node ? node.alternatives.map((branch) => searchBound(branch, length)) : [];
      const ways = branches.reduce((sum, branch) => sum + branch.ways, 0);
      const steps = branches.reduce((sum, branch) => sum + branch.steps, 1);
      // A lookaround is never entered again once it has matched.
      return { ways: node.type === 'Assertion' ? 1 : Math.max(ways, 1), steps };
    }
  }
}
