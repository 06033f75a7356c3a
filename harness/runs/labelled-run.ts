import { groupBy, type TraceEntry } from '../../trace/index.js';
import type { Run, Trial } from '../types.js';

/** Transcripts that were labelled elsewhere, as a run. One with no `case` is a case of its own. */
export async function labelledRun(name: string, entries: AsyncIterable<TraceEntry>): Promise<Run> {
  const trials = new Map<string, Trial>();
  for await (const { trace, label, case: id = trace.id, trial } of entries) {
    const key = JSON.stringify([id, trial ?? `#${trials.size}`]);
    if (trials.has(key)) throw new Error(`${name} has trial ${trial} of case ${id} twice.`);
    trials.set(key, {
      case: id,
      trial: trial ?? trials.size,
      wording: 0,
      status: label ?? 'inconclusive',
      findings: [],
      reasons: label ? [] : ['It has no label.'],
      attempt: { trace: { ...trace, system: undefined }, ending: 'answered', unanswered: [], observed: {} },
    });
  }
  const all = [...trials.values()];
  if (all.every(({ status }) => status === 'inconclusive')) {
    throw new Error(`${name} is neither a run of "tracegrade eval" nor transcripts with "case", "trial" and "label".`);
  }
  const cases = [...groupBy(all, (trial) => trial.case)];
  return { cases: cases.map(([id, own]) => ({ id, tier: 'exploration', trials: own.length })), trials: all };
}
