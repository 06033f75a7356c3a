import { groupBy, isPaused, type Step, type Trace, toolCalls } from '../../trace/index.js';
import { ASKS_NOTHING, type Asks } from './asks.js';
import { HISTORY_MISSING, type Notes, PAUSED, Reads, STEPS_MISSING, viewSteps, viewTrace } from './view.js';

const NO_STEPS: Step[] = [];
const NO_ROUND: [number, number] = [0, -1];

/**
 * One trace while it is graded. Expressions get `view`, in which each missing field is a getter that notes the read.
 * So both evaluators, and every route to a field, agree on what was read.
 */
export class Timeline implements Notes {
  readonly trace: Trace;
  readonly view: Trace;
  readonly gapReads = new Reads();
  readonly listReads = new Reads();
  readonly scoreReads = new Reads();
  asks = ASKS_NOTHING;
  /** How often a helper function has asked which step is being checked. */
  stepReads = 0;
  /** These four are lists of the view's steps, to be read without a note. */
  readonly steps: Step[];
  readonly tools: Step[];
  readonly history: Step[];
  /** The steps that this turn took before it paused for an approval, in an earlier trace. */
  readonly beforePause: Step[];
  readonly lacksSteps: boolean;
  readonly isPaused: boolean;
  #all: Step[] | undefined;
  #allTools: Step[] | undefined;
  #lastRound = NO_ROUND;
  #byTool: Map<string | undefined, Step[]> | undefined;

  /** `wanted` covers all the rules that will run on it. */
  constructor(trace: Trace, wanted: Pick<Asks, 'fields' | 'scores'> = ASKS_NOTHING) {
    this.trace = trace;
    this.lacksSteps = trace.gaps.includes('steps');
    this.isPaused = isPaused(trace);
    this.steps = viewSteps(trace.steps, trace, this);
    this.tools = this.steps === trace.steps ? trace.tools : toolCalls(this.steps);
    this.history = trace.history ? viewSteps(trace.history, trace, this) : NO_STEPS;
    this.beforePause = trace.resumes ? this.history.slice(-trace.resumes) : NO_STEPS;
    const steps = trace.resumes ? this.beforePause.concat(this.steps) : this.steps;
    this.view = viewTrace(trace, { steps, history: this.history, isPaused: this.isPaused, wanted }, this);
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
    if (side === 'after') return this.isPaused ? PAUSED : undefined;
    return this.trace.historyIncomplete ? HISTORY_MISSING : undefined;
  }

  /** Notes a read of `$before` or `$after`. The last match, when it is in this turn, owes nothing to earlier ones. */
  noteSide(side: 'before' | 'after', lastMatch?: unknown): void {
    const reason = this.lackOn(side);
    const isInThisTurn = ((lastMatch as Step | undefined)?.index ?? -1) >= 0;
    if (reason && !(reason === HISTORY_MISSING && isInThisTurn)) this.listReads.note(reason);
  }
}
