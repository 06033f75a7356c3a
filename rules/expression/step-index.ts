import type { Step } from '../../trace/index.js';
import { exactKey, meaningKey } from '../functions/values.js';
import { calleeOf, isPlain, isTest, type Node, sidesOf, unwrap, usesStep } from './ast.js';
import { COST, OutOfTime } from './budget.js';
import type { Closure } from './closures/index.js';
import type { Scope } from './scope.js';
import { isTruthy } from './values.js';

/** `steps[from..to)`. */
export interface StepRange {
  steps: Step[];
  from: number;
  to: number;
}

/** On fewer steps than this, a scan is quicker than an index. */
export const INDEX_FROM = 32;

/** One conjunct, as the buckets that it sorts a step into, and the bucket that the step being checked asks for. */
interface Level {
  keysOf(step: Step, scope: Scope): unknown[];
  probe(scope: Scope): unknown;
  /** Set when a step in the right bucket can still fail the conjunct. */
  isLoose?: boolean;
}

interface Bucket {
  steps: Step[];
  /** Null when the conjunct turns out to ask a helper about the step being checked, or to read an incomplete list. */
  split?: Split | null;
}

/** What the conjunct made of each step. */
interface Split {
  buckets: Map<unknown, Bucket>;
  sorted: Step[];
  gap: Step[];
  error: Step[];
}

export interface Narrowed extends StepRange {
  /** How many conjuncts every step of the range is known to pass. */
  passed: number;
  /** Ranges of steps on which a conjunct met a gap or threw. Any one step of a range stands for the rest. */
  doubtful: (StepRange & { conjunct: number })[];
}

const NONE: Bucket = { steps: [] };
const PASSES = [true];

/**
 * Finds the steps that pass `a and b and …` without testing each of them again for each step being checked. The steps
 * are split by one conjunct after another, in the order written, once per trace. So what is read, and what is not, is
 * the same as in a scan.
 */
export class StepIndex {
  readonly #levels: Level[] = [];
  readonly #exactLevels: number;
  readonly #tests: (Closure | undefined)[];

  constructor(conjuncts: Node[], compile: (node: Node) => Closure | undefined) {
    this.#tests = conjuncts.map(compile);
    for (const [place, conjunct] of conjuncts.entries()) {
      const test = this.#tests[place];
      const level = test && (usesStep(conjunct) ? join(unwrap(conjunct), compile) : filter(test));
      if (!level) break;
      this.#levels.push(level);
    }
    this.#exactLevels = [...this.#levels, undefined].findIndex((level) => !level || level.isLoose);
  }

  /** Of `steps`, those with an index from `low` up to `high` that may pass. */
  narrow(steps: Step[], low: number, high: number, scope: Scope): Narrowed {
    const doubtful: Narrowed['doubtful'] = [];
    let bucket: Bucket = steps.length < INDEX_FROM ? NONE : scope.root.keep(this, () => ({ steps }));
    let range = within(steps, low, high);
    let passed = 0;
    for (; bucket !== NONE && passed < this.#levels.length && range.from < range.to; passed++) {
      const level = this.#levels[passed] as Level;
      if (bucket.split === undefined) bucket.split = split(bucket.steps, level, scope);
      if (!bucket.split) break;
      const key = attempt(scope, () => [level.probe(scope)]);
      const { buckets, sorted, gap, error } = bucket.split;
      // A probe that meets a gap or throws does so beside any step.
      for (const unsure of Array.isArray(key) ? [gap, error] : [gap, error, sorted]) {
        const near = within(unsure, low, high);
        if (near.from < near.to) doubtful.push({ ...near, conjunct: passed });
      }
      bucket = (Array.isArray(key) && buckets.get(key[0])) || NONE;
      range = within(bucket.steps, low, high);
    }
    passed = Math.min(passed, this.#exactLevels);
    return { steps: range.steps, from: range.from, to: range.to, passed, doubtful };
  }

  /** The steps of a list that pass every conjunct, all of which must be compiled. */
  select(list: 'before' | 'after' | 'steps' | 'tools', scope: Scope): StepRange {
    const here = scope.step?.index as number;
    const source = list === 'before' || list === 'after' ? scope.timeline.all : scope.timeline.view[list];
    const low = list === 'after' ? here + 1 : Number.NEGATIVE_INFINITY;
    const found = this.narrow(source, low, list === 'before' ? here : Number.POSITIVE_INFINITY, scope);
    const tests = this.#tests as Closure[];
    // Testing the first doubtful step again notes its gap, or throws its error.
    for (const { steps, from, conjunct } of found.doubtful) tests[conjunct]?.(steps[from], scope);
    if (found.passed === tests.length) return found;
    scope.budget.spend(found.to - found.from);
    const steps: Step[] = [];
    for (let place = found.from; place < found.to; place++) {
      const step = found.steps[place] as Step;
      let next = found.passed;
      while (next < tests.length && isTruthy(tests[next]?.(step, scope))) next++;
      if (next === tests.length) steps.push(step);
    }
    return { steps, from: 0, to: steps.length };
  }
}

/** Whether filters are tests followed by `[-1]`. */
export function picksLast(filters: Node[]): boolean {
  const last = filters.at(-1);
  return last?.type === 'number' && last.value === -1 && filters.slice(0, -1).every(isTest);
}

function filter(test: Closure): Level {
  return { keysOf: (step, scope) => (isTruthy(test(step, scope)) ? PASSES : NONE.steps), probe: () => true };
}

/** `args.id = $step.args.id` or `$same` of them, either way round, or `$step.args.id in result.ids`. */
function join(node: Node, compile: (node: Node) => Closure | undefined): Level | undefined {
  const isSame = calleeOf(node) === 'same' && isPlain(node) && node.arguments?.length === 2;
  const sides = isSame ? (node.arguments as [Node, Node]) : sidesOf(node, '=', 'in');
  if (!sides) return undefined;
  const [probeNode, keyNode] = node.value !== 'in' && usesStep(sides[1]) ? [sides[1], sides[0]] : sides;
  if (usesStep(keyNode) || !ignoresContext(probeNode)) return undefined;
  const [probe, key] = [compile(probeNode) as Closure, compile(keyNode) as Closure];
  const isIn = node.value === 'in';
  // `in` compares by identity, as a Map does.
  const keyOf = isSame ? meaningKey : exactKey;
  const hash = (value: unknown): unknown => (isIn || value === undefined ? value : keyOf(value));
  return {
    keysOf(step, scope) {
      const value = key(step, scope);
      const keys = isIn && Array.isArray(value) ? [...new Set(value)] : [hash(value)];
      scope.budget.spend(keys.length);
      return keys.filter((each) => each !== undefined);
    },
    probe: (scope) => hash(probe(undefined, scope)),
    isLoose: isSame,
  };
}

const CONVERSIONS = new Set(['string', 'number', 'lowercase', 'uppercase', 'trim', 'num']);

function ignoresContext(wrapped: Node): boolean {
  const node = unwrap(wrapped);
  const [only, second] = node.arguments ?? [];
  if (CONVERSIONS.has(calleeOf(node) ?? '')) return isPlain(node) && !!only && !second && ignoresContext(only);
  const sides = sidesOf(node, '+', '-', '&');
  if (sides) return sides.every(ignoresContext);
  const head = node.steps?.[0] ?? node;
  return head.binding !== undefined || head.type === 'string' || head.type === 'number';
}

function split(steps: Step[], level: Level, scope: Scope): Bucket['split'] {
  const { stepReads, listReads } = scope.timeline;
  const listCount = listReads.count;
  const buckets = new Map<unknown, Bucket>();
  const lists: Omit<Split, 'buckets'> = { sorted: [], gap: [], error: [] };
  scope.budget.spend(steps.length);
  for (const step of steps) {
    const keys = attempt(scope, () => level.keysOf(step, scope));
    if (scope.timeline.stepReads > stepReads || listReads.count > listCount) {
      listReads.count = listCount;
      return null;
    }
    lists[Array.isArray(keys) ? 'sorted' : keys].push(step);
    for (const key of Array.isArray(keys) ? keys : []) {
      const bucket = buckets.get(key);
      if (bucket) bucket.steps.push(step);
      else buckets.set(key, { steps: [step] });
    }
  }
  return { buckets, ...lists };
}

/** The result, or why there is none. It leaves no note of a gap behind. */
function attempt(scope: Scope, compute: () => unknown[]): unknown[] | 'gap' | 'error' {
  const { gapReads } = scope.timeline;
  const gaps = gapReads.count;
  try {
    const result = compute();
    return gapReads.count === gaps ? result : 'gap';
  } catch (error) {
    if (error instanceof OutOfTime) throw error;
    scope.budget.spend(COST.error);
    return gapReads.count === gaps ? 'error' : 'gap';
  } finally {
    gapReads.count = gaps;
  }
}

function within(steps: Step[], low: number, high: number): StepRange {
  return { steps, from: firstFrom(steps, low), to: firstFrom(steps, high) };
}

function firstFrom(steps: Step[], index: number): number {
  let from = 0;
  let to = steps.length;
  while (from < to) {
    const middle = (from + to) >> 1;
    if ((steps[middle] as Step).index < index) from = middle + 1;
    else to = middle;
  }
  return from;
}
