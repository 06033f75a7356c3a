import { HINTS, type Step, type Trace, toolCalls } from '../../trace/index.js';
import { type Asks, OPTIONAL_FIELDS } from './asks.js';

export const STEPS_MISSING = 'some steps are missing';
export const HISTORY_MISSING = 'some steps of earlier turns are missing';
/** A check that meets this is left to the turn that resumes the run. It is not listed as skipped. */
export const PAUSED = 'the run waits for an approval';

/** Counts reads of something that is not all there. A check compares the count before and after it. */
export class Reads {
  count = 0;
  reason = '';

  note(reason: string): void {
    this.count++;
    this.reason = reason;
  }
}

/** Where a view notes what was read. */
export interface Notes {
  /** Of a value that is missing or cut. */
  gapReads: Reads;
  /** Of a list or a total that may still grow. */
  listReads: Reads;
  /** Of a score that nobody has given. */
  scoreReads: Reads;
  /** Of the rule that is running. */
  asks: Asks;
}

/** Root spans usually hold these, so until the root is in, their absence shows nothing. */
const ROOT_FIELDS = ['agent', 'user', 'environment', 'version', 'conversationId', 'error'] as const;
const TOTALS = ['tokens', 'cost', 'models', 'durationMs'] as const;
const COUNTS = ['input', 'output', 'cost'] as const;

/** The steps with a getter for each missing field. It is the same list when none lacks anything. */
export function viewSteps(steps: Step[], trace: Trace, notes: Notes): Step[] {
  const lacksAgent = (step: Step): boolean =>
    trace.unfinished !== undefined && step.agent === undefined && step.kind !== 'user' && step.index >= 0;
  const lacksApproval = (step: Step): boolean =>
    trace.unfinished !== undefined && step.kind === 'tool' && step.approval === undefined && step.index >= 0;
  const isPartial = (step: Step): boolean =>
    Boolean(step.gaps?.length) ||
    step.status === 'unknown' ||
    step.status === 'waiting' ||
    lacksAgent(step) ||
    lacksApproval(step);
  if (!steps.some(isPartial)) return steps;
  return steps.map((step) => {
    if (!isPartial(step)) return step;
    const view = { ...step };
    const lacks = (field: string): void =>
      notes.gapReads.note(`${step.index < 0 ? 'a step of an earlier turn' : `step ${step.index}`} lacks its ${field}`);
    for (const field of step.gaps ?? []) watch(view, field, () => lacks(field));
    if (step.subject === undefined && step.gaps?.includes('args')) watch(view, 'subject', () => lacks('args'), false);
    if (lacksAgent(step)) watch(view, 'agent', () => lacks('agent'), false);
    if (lacksApproval(step)) watch(view, 'approval', () => lacks('approval'), false);
    if (step.status === 'unknown') watch(view, 'status', () => notes.asks.namesUnknown || lacks('status'));
    if (step.status === 'waiting' && step.index >= 0) {
      for (const field of ['result', 'approval'] as const) watch(view, field, () => notes.gapReads.note(PAUSED), false);
    }
    return view;
  });
}

export interface ViewParts {
  steps: Step[];
  history: Step[];
  isPaused: boolean;
  /** Of all the rules that will read the view. */
  wanted: Pick<Asks, 'fields' | 'scores'>;
}

/** The trace with a getter for each field that is missing. It is the trace itself when none is. */
export function viewTrace(trace: Trace, { steps, history, isPaused, wanted }: ViewParts, notes: Notes): Trace {
  const absent = OPTIONAL_FIELDS.filter((field) => trace[field] === undefined && wanted.fields.has(field));
  const isSame = steps === trace.steps && (!trace.history || history === trace.history);
  const isWhole = trace.gaps.length === 0 && !trace.historyIncomplete && !trace.unfinished && !isPaused;
  if (isSame && isWhole && absent.length + wanted.scores.length === 0 && !wanted.fields.has('models')) return trace;

  const { gapReads, listReads, scoreReads } = notes;
  const view = { ...trace, steps, tools: steps === trace.steps ? trace.tools : toolCalls(steps) };
  const misses = (field: string, reason: string): unknown => notes.asks.tested.has(field) || gapReads.note(reason);
  if (view.history) view.history = history;
  if (wanted.scores.length > 0) view.scores = { ...trace.scores };
  for (const name of wanted.scores.filter((name) => !Object.hasOwn(trace.scores, name))) {
    watch(
      view.scores,
      name,
      () => notes.asks.tested.has(name) || scoreReads.note(`the trace has no score "${name}"`),
      false,
    );
  }
  view.models = trace.models.map((use) => {
    const copy = { ...use };
    for (const field of COUNTS.filter((field) => use[field] === undefined)) {
      watch(copy, field, () => misses(field, `the ${field} of ${use.model} is not known`), false);
    }
    return copy;
  });
  if (trace.models.length === 0 && wanted.fields.has('models')) {
    watch(view, 'models', () => misses('models', 'the trace records no model call'));
  }
  if (view.historyIncomplete) watch(view, 'history', () => listReads.note(HISTORY_MISSING));
  if (trace.unfinished) watchUnfinished(view, notes);
  // Other gaps in the steps are of content, or of calls that other traces count.
  const lacksSpans = trace.gaps.includes('steps') && (trace.start === 0 || trace.hints?.includes(HINTS.orphans));
  for (const field of trace.unfinished || lacksSpans ? TOTALS : []) {
    const isGiven = Object.getOwnPropertyDescriptor(view, field)?.value !== undefined;
    if (isGiven) watch(view, field, () => listReads.note(STEPS_MISSING));
  }
  const growth = trace.gaps.includes('steps') ? STEPS_MISSING : isPaused ? PAUSED : undefined;
  if (growth) for (const list of ['steps', 'tools'] as const) watch(view, list, () => listReads.note(growth));
  if (isPaused && trace.output === undefined) watch(view, 'output', () => gapReads.note(PAUSED), false);
  for (const field of trace.gaps) {
    if (field !== 'steps') watch(view, field, () => gapReads.note(`the trace lacks its ${field}`));
  }
  for (const field of absent) {
    const reason = field === 'outcome' && isPaused ? PAUSED : `the trace has no ${field}`;
    const isFinal = field !== 'outcome' && !trace.unfinished;
    watch(view, field, () => (isFinal ? misses(field, reason) : gapReads.note(reason)), false);
  }
  return view;
}

function watchUnfinished(view: Trace, notes: Notes): void {
  const { attributes, service } = view;
  const lacksRoot = (field: string): void => notes.gapReads.note(`the root span, which may give ${field}, is not in`);
  for (const field of ROOT_FIELDS) {
    const isKnown = view[field] !== undefined && (field !== 'agent' || view.agent !== service);
    if (!isKnown) watch(view, field, () => lacksRoot(`the ${field}`), view[field] !== undefined);
  }
  watch(view, 'attributes', () => {
    if (!notes.asks.attributes?.every((name) => Object.hasOwn(attributes, name))) lacksRoot('more attributes');
  });
}

function watch<T extends object>(owner: T, field: keyof T, onRead: () => unknown, enumerable = true): void {
  const value = Object.getOwnPropertyDescriptor(owner, field)?.value;
  const get = (): unknown => {
    onRead();
    return value;
  };
  Object.defineProperty(owner, field, { get, enumerable, configurable: true });
}
