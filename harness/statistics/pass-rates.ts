import { mean, sum } from 'simple-statistics';
import { wilsonInterval } from '../../rules/index.js';
import type { Tally } from '../types.js';

/**
 * pass^k for k = 1, 2, …: the chance that k trials of a case all pass, C(passes, k) / C(trials, k), averaged over
 * cases (Yao et al. 2024, τ-bench). It stops at the fewest trials that any case has.
 */
export function passHatK(cases: readonly Tally[]): number[] {
  if (cases.length === 0) return [];
  const most = cases.reduce((fewest, { trials }) => Math.min(fewest, trials), Infinity);
  let chances = cases.map(() => 1);
  return Array.from({ length: most }, (_, drawn) => {
    chances = cases.map(({ passes, trials }, at) => {
      return ((chances[at] as number) * Math.max(0, passes - drawn)) / (trials - drawn);
    });
    return mean(chances);
  });
}

/** pass@k: the chance that at least one of k trials passes, 1 − C(failures, k) / C(trials, k) (Chen et al. 2021). */
export function passAtK(cases: readonly Tally[]): number[] {
  const failures = cases.map(({ passes, trials }) => ({ passes: trials - passes, trials }));
  return passHatK(failures).map((allFail) => 1 - allFail);
}

/**
 * A 95% interval for the pass rate p of N trials in m cases. Trials of one case are related, so this is Wilson's
 * interval on Kish's effective sample size p(1 − p) / V, with the cluster-robust variance
 * V = m / (m − 1) · Σ (passes − p · trials)² / N² (Korn and Graubard 1998). Where the data cannot show how related
 * the trials are, each case counts once.
 */
export function passRateInterval(cases: readonly Tally[]): { low: number; high: number } | undefined {
  const total = sum(cases.map(({ trials }) => trials));
  if (total === 0) return undefined;
  const count = cases.length;
  const rate = sum(cases.map(({ passes }) => passes)) / total;
  const spread = sum(cases.map(({ passes, trials }) => (passes - rate * trials) ** 2));
  const variance = ((count / (count - 1)) * spread) / total ** 2;
  const size = count > 1 && rate > 0 && rate < 1 ? Math.min(total, (rate * (1 - rate)) / variance) : count;
  return wilsonInterval(rate * size, size);
}
