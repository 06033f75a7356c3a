import { createUnmasker } from '../../redaction/index.js';
import { type Location, parseEvidence, type StoredTrace, splitEvidence } from '../../store/index.js';
import { assembleTrace, linkTurns, type Trace, type TraceEntry } from '../../trace/index.js';
import { type Moment, phaseOf } from './phase.js';
import type { Job } from './plan.js';
import { markWorkingOn, type Progress } from './progress.js';

/** A job, with its rows, as a worker gets it. */
export interface LoadedJob {
  targets: Job['targets'];
  /** Every trace in `rows`; `progress` counts in this order. */
  traces: Pick<Location, 'traceId' | 'conversation'>[];
  rows: Uint8Array;
  /** Traces not to touch, and why. */
  unreadable: Map<string, string>;
  moment: Moment;
  progress: Progress;
  /** With it, a value that is masked in one place and bare in another is read as one value. */
  maskKey?: string;
}

export interface Assembled {
  stored: StoredTrace;
  entry: TraceEntry;
  /** Its place in `traces`. */
  index: number;
  /** Why `entry` is empty. */
  fault?: string;
}

/**
 * The job's targets as they were recorded, each with its earlier turns. They are made a conversation at a time, so that
 * each is garbage before the collector has had to move it.
 */
export function* assembleJob(job: LoadedJob): Iterable<Assembled> {
  const unmask = job.maskKey === undefined ? undefined : createUnmasker(job.maskKey);
  const places = new Map(job.traces.map(({ traceId }, index) => [traceId, index]));
  const conversations = new Map<string | number, [stored: StoredTrace, index: number][]>();
  // An earlier turn may have been deleted, or be at fault.
  const readable = new Set<string>();
  for (const stored of splitEvidence(job.rows)) {
    const index = places.get(stored.traceId) ?? -1;
    const key = job.traces[index]?.conversation || index;
    if (!conversations.get(key)?.push([stored, index])) conversations.set(key, [[stored, index]]);
    readable.add(stored.traceId);
  }
  for (const members of conversations.values()) {
    const turns = members.map(([stored, index]) => assembleOne(job, stored, index));
    for (const { stored, fault } of turns) if (fault) readable.delete(stored.traceId);
    const linked = linkTurns(turns.map(({ entry }) => entry.trace));
    const hasMasks = members.some(([{ bodies }]) => bodies.some(({ json }) => json.includes('masked-')));
    for (const [position, turn] of turns.entries()) {
      const earlier = job.targets.get(turn.stored.traceId);
      if (!earlier) continue;
      const trace = hasMasks && unmask ? unmask(linked[position] as Trace) : (linked[position] as Trace);
      turn.entry.trace = earlier.every((id) => readable.has(id)) ? trace : { ...trace, historyIncomplete: true };
      yield turn;
    }
  }
  markWorkingOn(job.progress, -1);
}

function assembleOne({ unreadable, moment, progress }: LoadedJob, stored: StoredTrace, index: number): Assembled {
  let fault = unreadable.get(stored.traceId);
  markWorkingOn(progress, index);
  try {
    if (!fault) return { stored, index, entry: assembleStored(stored, moment) };
  } catch (error) {
    fault = `reading this trace failed with ${(error as Error).name}`;
  }
  return { stored, index, fault, entry: { gradable: true, trace: emptyTrace(stored.traceId, fault) } };
}

export function assembleStored(stored: StoredTrace, moment: Moment): TraceEntry {
  return assembleTrace(parseEvidence(stored), phaseOf(stored, moment));
}

function emptyTrace(id: string, fault: string): Trace {
  const gaps: Trace['gaps'] = ['steps', 'input', 'output'];
  return {
    id,
    start: 0,
    durationMs: 0,
    steps: [],
    tools: [],
    models: [],
    scores: {},
    attributes: {},
    gaps,
    hints: [`Not read: ${fault}.`],
  };
}
