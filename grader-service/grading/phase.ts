import type { StoredTrace } from '../../store/index.js';
import type { Phase, TraceEntry } from '../../trace/index.js';

/** Microseconds. A trace is idle once no span or log of it has arrived for `idle`. */
export interface Moment {
  now: number;
  idle: number;
}

// One slow model call can leave a healthy run idle, so calling it abandoned takes much longer.
const IDLE_PERIODS_TO_END = 8;

export function phaseOf(stored: StoredTrace, { now, idle }: Moment): Phase {
  const quiet = now - stored.lastActive;
  if (stored.imported || quiet >= idle * IDLE_PERIODS_TO_END) return 'ended';
  return quiet >= idle ? 'idle' : 'running';
}

/** When the passing of time alone could next change the trace; 0 for never. */
export function recheckTime(stored: StoredTrace, entry: TraceEntry, moment: Moment): number {
  if (!entry.gradable || entry.trace.unfinished !== 'running') return 0;
  const periods = phaseOf(stored, moment) === 'running' ? 1 : IDLE_PERIODS_TO_END;
  return stored.lastActive + periods * moment.idle;
}
