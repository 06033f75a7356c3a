import { declare, type RuleSet } from '../../rules/index.js';
import { BULKY_LENGTH, encodeShrunk, joinLines, splitEvidence } from '../../store/index.js';
import type { Step } from '../../trace/index.js';
import { assembleStored, type LoadedJob } from '../grading/assemble-job.js';

const HINT = 'Bulky results were dropped after this trace passed (--shrink-after).';

/** For each trace, a row with the trace as it was recorded, less its bulky results. Each of those leaves a gap. */
export async function shrinkJob({ rows, moment, unreadable }: LoadedJob, rules: RuleSet): Promise<Uint8Array> {
  const lines: string[] = [];
  for (const stored of splitEvidence(rows).filter(({ traceId }) => !unreadable.has(traceId))) {
    const { trace, ...rest } = assembleStored(stored, moment);
    const declared = await declare(trace, rules);
    const steps = trace.steps.map((step, at) => shrink(step, declared.steps[at]));
    const history = trace.history?.map((step, at) => shrink(step, declared.history?.[at]));
    const hints = [...(trace.hints ?? []), HINT];
    lines.push(encodeShrunk(stored, { ...rest, trace: { ...trace, steps, history, hints } }));
  }
  return joinLines(lines);
}

/** A failure that only the result showed becomes part of the record. All else is declared anew at each reading. */
function shrink(step: Step, declared = step): Step {
  if ((JSON.stringify(step.result)?.length ?? 0) <= BULKY_LENGTH) return step;
  const shrunk = { ...step, result: undefined, gaps: [...new Set([...(step.gaps ?? []), 'result' as const])] };
  const { status, error } = declared;
  // Such an error may be the whole result again.
  return error === step.error ? shrunk : { ...shrunk, status, error: error?.slice(0, BULKY_LENGTH) };
}
