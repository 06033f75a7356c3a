import { BULKY_LENGTH, encodeShrunk, joinLines, splitEvidence } from '../../store/index.js';
import type { Step } from '../../trace/index.js';
import { assembleStored, type LoadedJob } from '../grading/assemble-job.js';

/** For each trace, a row with the trace as rules see it, less its bulky results. Each of those leaves a gap. */
export function shrinkJob({ rows, moment, unreadable }: LoadedJob): Uint8Array {
  const lines = splitEvidence(rows)
    .filter(({ traceId }) => !unreadable.has(traceId))
    .map((stored) => {
      const { trace, ...rest } = assembleStored(stored, moment);
      const hints = [...(trace.hints ?? []), 'Bulky results were dropped after this trace passed (--shrink-after).'];
      const steps = trace.steps.map(shrink);
      return encodeShrunk(stored, { ...rest, trace: { ...trace, steps, history: trace.history?.map(shrink), hints } });
    });
  return joinLines(lines);
}

function shrink(step: Step): Step {
  if ((JSON.stringify(step.result)?.length ?? 0) <= BULKY_LENGTH) return step;
  return { ...step, result: undefined, gaps: [...new Set([...(step.gaps ?? []), 'result' as const])] };
}
