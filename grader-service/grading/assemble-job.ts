import { parseEvidence, type StoredTrace, splitEvidence } from '../../store/index.js';
import { assembleTrace, linkTurns, type Trace, type TraceEntry } from '../../trace/index.js';
import { type Moment, phaseOf } from './phase.js';
import type { Job } from './plan.js';
import { markWorkingOn, type Progress } from './progress.js';

/** A job, with its rows, as a worker gets it. */
export interface LoadedJob {
  targets: Job['targets'];
  /** Every trace in `rows`; `progress` counts in this order. */
  traceIds: string[];
  rows: Uint8Array;
  /** Traces not to touch, and why. */
  unreadable: Map<string, string>;
  moment: Moment;
  progress: Progress;
}

export interface Assembled {
  stored: StoredTrace;
  entry: TraceEntry;
  /** Its place in `traceIds`. */
  index: number;
  /** Why `entry` is empty. */
  fault?: string;
}

/** The job's targets as rules see them, each with its earlier turns. */
export function assembleJob({ targets, traceIds, rows, unreadable, moment, progress }: LoadedJob): Assembled[] {
  const places = new Map(traceIds.map((id, index) => [id, index]));
  const all = splitEvidence(rows).map((stored): Assembled => {
    const index = places.get(stored.traceId) ?? -1;
    let fault = unreadable.get(stored.traceId);
    markWorkingOn(progress, index);
    try {
      if (!fault) return { stored, index, entry: assembleStored(stored, moment) };
    } catch (error) {
      fault = `reading this trace failed with ${(error as Error).name}`;
    }
    return { stored, index, fault, entry: { gradable: true, trace: emptyTrace(stored.traceId, fault) } };
  });
  markWorkingOn(progress, -1);

  // An earlier turn may also have been deleted, or never have landed.
  const readable = new Set(all.filter(({ fault }) => !fault).map(({ stored }) => stored.traceId));
  const linked = linkTurns(all.map(({ entry }) => entry.trace));
  return all.flatMap((assembled, position) => {
    const earlier = targets.get(assembled.stored.traceId);
    if (!earlier) return [];
    const trace = linked[position] as Trace;
    assembled.entry.trace = earlier.every((id) => readable.has(id)) ? trace : { ...trace, historyIncomplete: true };
    return assembled;
  });
}

export function assembleStored(stored: StoredTrace, moment: Moment): TraceEntry {
  return assembleTrace(parseEvidence(stored), phaseOf(stored, moment));
}

function emptyTrace(id: string, fault: string): Trace {
  const gaps: Trace['gaps'] = ['steps', 'input', 'output'];
  return { id, start: 0, durationMs: 0, steps: [], tools: [], attributes: {}, gaps, hints: [`Not read: ${fault}.`] };
}
