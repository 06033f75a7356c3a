import type { Tally, Trial } from '../types.js';

type Judged = Pick<Trial, 'status'>;

export function passed({ status }: Judged): boolean {
  return status === 'pass' || status === 'suspect';
}

/** An inconclusive trial counts as a trial, and never as a pass. */
export function tally(trials: readonly Judged[]): Tally {
  return { passes: trials.filter(passed).length, trials: trials.length };
}

/** For comparisons, where an inconclusive trial is evidence for neither side. */
export function conclusiveTally(trials: readonly Judged[]): Tally {
  return tally(trials.filter(({ status }) => status !== 'inconclusive'));
}
