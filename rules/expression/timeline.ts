import { groupBy, type Step, type Trace, toolCalls } from '../../trace/index.js';

/** Counts reads of something that is not all there. A check compares the count before and after it. */
class Reads {
  count = 0;
  reason = '';

  note(reason: string): void {
    this.count++;
    this.reason = reason;
  }
}

export const STEPS_MISSING = 'some steps are missing';
const HISTORY_MISSING = 'some steps of earlier turns are missing';

const NO_STEPS: Step[] = [];
const NO_ROUND: [number, number] = [0, -1];

/**
 * One trace while it is graded. Expressions get `view`, in which each missing field is a getter that notes the read.
 * So both evaluators, and every route to a field, agree on what was read.
 */
export class Timeline {
  readonly trace: Trace;
  readonly view: Trace;
  /** Reads of a value that is missing or cut. */
  readonly gapReads = new Reads();
  /** Reads of a list of steps that may have more in it. */
  readonly listReads = new Reads();
  /** How often a helper function has asked which step is being checked. */
  stepReads = 0;
  /** These three are lists of the view's steps, to be read without a note. */
  readonly steps: Step[];
  readonly tools: Step[];
  readonly history: Step[];
  readonly lacksSteps: boolean;
  #all: Step[] | undefined;
  #allTools: Step[] | undefined;
  #lastRound = NO_ROUND;
  #byTool: Map<string | undefined, Step[]> | undefined;

  constructor(trace: Trace, readsOutcome: boolean) {
    this.trace = trace;
    this.lacksSteps = trace.gaps.includes('steps');
    this.steps = this.#guardAll(trace.steps);
    this.tools = this.steps === trace.steps ? trace.tools : toolCalls(this.steps);
    this.history = trace.history ? this.#guardAll(trace.history) : NO_STEPS;
    const lacksOutcome = readsOutcome && trace.outcome === undefined;
    const isWhole = this.steps === trace.steps && this.history === (trace.history ?? NO_STEPS);
    if (isWhole && trace.gaps.length === 0 && !trace.historyIncomplete) {
      this.view = lacksOutcome ? this.#withoutOutcome({ ...trace }) : trace;
    } else {
      this.view = lacksOutcome ? this.#withoutOutcome(this.#guardTrace()) : this.#guardTrace();
    }
  }

  /** Earlier turns and this one. A step's place in it is `history.length + index`. */
  get all(): Step[] {
    this.#all ??= this.history.length === 0 ? this.steps : this.history.concat(this.steps);
    return this.#all;
  }

  get allTools(): Step[] {
    this.#allTools ??= this.history.length === 0 ? this.tools : toolCalls(this.all);
    return this.#allTools;
  }

  /** The first and last index of the unbroken run of steps that share this step's round. */
  roundAround({ index, round }: Step): [number, number] {
    const known = this.#lastRound;
    if (index >= known[0] && index <= known[1]) return known;
    let [first, last] = [index, index];
    while (round !== undefined && first > 0 && this.steps[first - 1]?.round === round) first--;
    while (round !== undefined && this.steps[last + 1]?.round === round) last++;
    this.#lastRound = [first, last];
    return this.#lastRound;
  }

  /** This turn's calls of one tool. */
  callsOf(tool: string): Step[] {
    this.#byTool ??= groupBy(this.tools, (step) => step.tool);
    return this.#byTool.get(tool) ?? NO_STEPS;
  }

  /** Why the steps on this side of a step may not be all of them. */
  lackOn(side: 'before' | 'after'): string | undefined {
    if (this.lacksSteps) return STEPS_MISSING;
    return side === 'before' && this.trace.historyIncomplete ? HISTORY_MISSING : undefined;
  }

  /** Notes a read of `$before` or `$after`. The last match, when it is in this turn, owes nothing to earlier ones. */
  noteSide(side: 'before' | 'after', lastMatch?: unknown): void {
    const reason = this.lackOn(side);
    const isInThisTurn = ((lastMatch as Step | undefined)?.index ?? -1) >= 0;
    if (reason && !(reason === HISTORY_MISSING && isInThisTurn)) this.listReads.note(reason);
  }

  #guardAll(steps: Step[]): Step[] {
    if (!steps.some((step) => step.gaps?.length)) return steps;
    return steps.map((step) => {
      if (!step.gaps?.length) return step;
      const guarded = { ...step };
      const where = step.index < 0 ? 'a step of an earlier turn' : `step ${step.index}`;
      for (const field of step.gaps) watch(guarded, field, this.gapReads, `${where} lacks its ${field}`);
      return guarded;
    });
  }

  #guardTrace(): Trace {
    const view = { ...this.trace, steps: this.steps, tools: this.tools };
    if (view.history) view.history = this.history;
    if (view.historyIncomplete) watch(view, 'history', this.listReads, HISTORY_MISSING);
    for (const field of view.gaps) {
      if (field !== 'steps') watch(view, field, this.gapReads, `the trace lacks its ${field}`);
      else for (const list of ['steps', 'tools'] as const) watch(view, list, this.listReads, STEPS_MISSING);
    }
    return view;
  }

  /** Most traces have no outcome, so only asking for it by name counts: `**` and `$keys` pass it by. */
  #withoutOutcome(view: Trace): Trace {
    const get = (): void => this.gapReads.note('the trace has no outcome');
    return Object.defineProperty(view, 'outcome', { get, enumerable: false });
  }
}

function watch<T extends object>(owner: T, field: keyof T, reads: Reads, reason: string): void {
  const value = owner[field];
  const get = (): unknown => {
    reads.note(reason);
    return value;
  };
  Object.defineProperty(owner, field, { get, enumerable: true, configurable: true });
}
