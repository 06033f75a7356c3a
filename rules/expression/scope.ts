import type { Step, Trace } from '../../trace/index.js';
import type { FunctionScope } from '../functions/index.js';
import type { Let } from './ast.js';
import type { Budget } from './budget.js';
import type { Timeline } from './timeline.js';

interface Remembered {
  value: unknown;
  gap: string | undefined;
  list: string | undefined;
}

/** What an expression is evaluated in: one rule on one trace, and perhaps one of its steps. */
export class Scope {
  readonly timeline: Timeline;
  readonly budget: Budget;
  /** The scope of the whole trace; itself, when there is no step. */
  readonly root: Scope;
  readonly step: Step | undefined;
  /** The step that helper functions are about: the one that a predicate is testing. */
  readonly #subject: Step | undefined;
  /** The scope that holds the `let`s of this step. */
  #home: Scope = this;
  #kept: Map<object, unknown> | undefined;
  #functions: FunctionScope | undefined;

  constructor(timeline: Timeline, budget: Budget, root?: Scope, step?: Step, subject = step) {
    this.timeline = timeline;
    this.budget = budget;
    this.root = root ?? this;
    this.step = step;
    this.#subject = subject;
  }

  at(step: Step): Scope {
    return new Scope(this.timeline, this.budget, this.root, step);
  }

  /** For testing another step as a witness for this one. */
  beside(other: Step): Scope {
    const scope = new Scope(this.timeline, this.budget, this.root, this.step, other);
    scope.#home = this;
    return scope;
  }

  /** Where a `let` is evaluated and remembered. */
  ownerOf({ perStep }: Let): Scope {
    return perStep ? this.#home : this.root;
  }

  get functions(): FunctionScope {
    this.#functions ??= new HelperScope(this.timeline, this.#subject);
    return this.#functions;
  }

  contextOf({ context }: Let): Step | Trace {
    return (context === 'step' && this.step) || this.timeline.view;
  }

  /** A copy of the steps on one side of this one. */
  side(side: 'before' | 'after'): Step[] {
    const { all, history } = this.timeline;
    const place = history.length + (this.step as Step).index;
    const steps = side === 'before' ? all.slice(0, place) : all.slice(place + 1);
    this.budget.spend(steps.length >> 3);
    return steps;
  }

  keep<T>(key: object, create: () => T): T {
    this.#kept ??= new Map();
    if (!this.#kept.has(key)) this.#kept.set(key, create());
    return this.#kept.get(key) as T;
  }

  /** Computes a `let` once. Each later use repeats the notes of what the computation could not read. */
  remember(key: object, compute: () => unknown): unknown {
    const { gapReads, listReads } = this.timeline;
    const known = this.#kept?.get(key) as Remembered | undefined;
    if (known) {
      if (known.gap) gapReads.note(known.gap);
      if (known.list) listReads.note(known.list);
      return known.value;
    }
    const gaps = gapReads.count;
    const lists = listReads.count;
    const store = (value: unknown): unknown => {
      const gap = gapReads.count > gaps ? gapReads.reason : undefined;
      const list = listReads.count > lists ? listReads.reason : undefined;
      this.#kept ??= new Map();
      this.#kept.set(key, { value, gap, list } satisfies Remembered);
      return value;
    };
    const value = compute();
    return value instanceof Promise ? value.then(store) : store(value);
  }
}

/** Helpers cache what they read, so they get the trace itself and not its view, and report gaps themselves. */
class HelperScope implements FunctionScope {
  readonly trace: Trace;
  readonly unknown: (reason: string) => void;
  readonly #timeline: Timeline;
  readonly #step: Step | undefined;

  constructor(timeline: Timeline, step: Step | undefined) {
    this.trace = timeline.trace;
    this.unknown = (reason) => timeline.gapReads.note(reason);
    this.#timeline = timeline;
    this.#step = step && (step.index < 0 ? timeline.trace.history?.at(step.index) : timeline.trace.steps[step.index]);
  }

  get step(): Step | undefined {
    if (this.#step) this.#timeline.stepReads++;
    return this.#step;
  }
}
