import type { Node } from './ast.js';
import { COST, OutOfTime } from './budget.js';
import { type Closure, compile } from './closures/index.js';
import { andThen, type Eventually } from './eventually.js';
import { interpret } from './library.js';
import type { Scope } from './scope.js';
import type { Trend } from './trend.js';
import { isTruthy } from './values.js';

/** Neither true nor false: evidence is missing, or the expression threw. */
export class Doubt {
  readonly reason: string;
  readonly threw: boolean;

  constructor(reason: string, threw = false) {
    this.reason = reason;
    this.threw = threw;
  }
}

/** `library` turns off compilation and indexes: the reference that tests and benchmarks compare with. */
export type Evaluator = 'compiled' | 'library';

export class Expression {
  readonly ast: Node;
  readonly #closure: Closure | undefined;
  readonly #trend: Trend;

  constructor(ast: Node, trend: Trend, evaluator: Evaluator) {
    this.ast = ast;
    this.#trend = trend;
    this.#closure = evaluator === 'compiled' ? compile(ast) : undefined;
  }

  get isCompiled(): boolean {
    return this.#closure !== undefined;
  }

  /** The value or a Doubt. A value that more steps could change is a Doubt too. Throws only OutOfTime. */
  value(context: unknown, scope: Scope): Eventually<unknown> {
    const { gapReads, listReads } = scope.timeline;
    const gaps = gapReads.count;
    const lists = listReads.count;
    const value = this.read(context, scope);
    if (!(value instanceof Promise)) return this.#judge(value, scope, gaps, lists);
    return value.then((settled) => this.#judge(settled, scope, gaps, lists));
  }

  /** The value through `$boolean`. */
  test(context: unknown, scope: Scope): Eventually<boolean | Doubt> {
    return andThen(this.value(context, scope), toTruth);
  }

  /** The value of whatever evidence there is, or a Doubt if it threw. */
  read(context: unknown, scope: Scope): Eventually<unknown> {
    if (this.#closure) {
      const { gapReads, listReads } = scope.timeline;
      const gaps = gapReads.count;
      const lists = listReads.count;
      try {
        scope.budget.spend(1);
        return this.#closure(context, scope);
      } catch (error) {
        if (error instanceof OutOfTime) throw error;
        gapReads.count = gaps;
        listReads.count = lists;
      }
    }
    return interpret(this.ast, context, scope).catch((error: Error) => {
      if (error instanceof OutOfTime) throw error;
      scope.budget.spend(COST.error);
      return new Doubt(String(error.message), true);
    });
  }

  #judge(value: unknown, { timeline }: Scope, gaps: number, lists: number): unknown {
    if (timeline.gapReads.count > gaps) return new Doubt(timeline.gapReads.reason);
    if (timeline.listReads.count === lists || value instanceof Doubt) return value;
    const stands = isTruthy(value) ? this.#trend.trueStands : this.#trend.falseStands;
    return stands ? value : new Doubt(timeline.listReads.reason);
  }
}

function toTruth(value: unknown): boolean | Doubt {
  return typeof value === 'boolean' || value instanceof Doubt ? value : isTruthy(value);
}
