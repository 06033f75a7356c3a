import { cumulativeStdNormalProbability, gammaln, sum } from 'simple-statistics';
import type { Tally } from '../types.js';

const SIGNIFICANCE = 0.05;
/** (z(0.975) + z(0.8))²: the squared z score at which a two-sided 5% test has 80% power. */
const POWERED = (1.96 + 0.8416) ** 2;
/** The difference to plan for when the runs show none. */
export const SMALL_DIFFERENCE = 0.1;

export interface Pair {
  before: Tally;
  after: Tally;
}

export interface PairedTest {
  verdict: 'better' | 'worse' | 'not enough evidence';
  pValue: number;
  /** Mean change of a case's pass rate. */
  difference: number;
  /** Of each case in each run, for 80% power. */
  moreTrials?: number;
  /** Set when the cases disagree with each other, which more trials cannot settle. */
  moreCases?: number;
}

/**
 * Two tests, both paired by case. The first asks whether the change on these cases is more than chance. When some
 * cases went up and others down, the second must also find that the cases agree on a direction.
 */
export function pairedTest(pairs: readonly Pair[]): PairedTest {
  const changes = pairs.map(({ before, after }) => rate(after) - rate(before));
  const difference = sum(changes) / changes.length;
  const withinCases = exactStratifiedP(pairs);
  const mixed = changes.some((change) => change > 0) && changes.some((change) => change < 0);
  // The sign-flip permutation test, by its normal approximation: z = Σ d / √Σ d².
  const z = sum(changes) / Math.sqrt(sum(changes.map((change) => change ** 2)));
  const acrossCases = mixed ? 2 * cumulativeStdNormalProbability(-Math.abs(z)) : 0;
  const pValue = Math.min(1, Math.max(withinCases, acrossCases));
  if (pValue <= SIGNIFICANCE) return { verdict: difference > 0 ? 'better' : 'worse', pValue, difference };

  const result: PairedTest = { verdict: 'not enough evidence', pValue, difference, moreTrials: trialsWanted(pairs) };
  if (withinCases <= SIGNIFICANCE && Math.abs(z) > 1e-9) {
    result.moreCases = Math.ceil(pairs.length * (POWERED / z ** 2 - 1));
  }
  return result;
}

function rate({ passes, trials }: Tally): number {
  return passes / trials;
}

/**
 * The exact Cochran–Mantel–Haenszel test (Birch 1964), two-sided by doubling. If the agents are equal, a case's passes
 * fall on either run by chance, so those of the second run are hypergeometric, and their total is the convolution.
 * Being exact, it keeps its level for any number of cases and trials.
 */
function exactStratifiedP(pairs: readonly Pair[]): number {
  let chances = [1];
  let seen = 0;
  for (const { before, after } of pairs) {
    const passes = before.passes + after.passes;
    const least = Math.max(0, passes - before.trials);
    const most = Math.min(passes, after.trials);
    if (least === most) continue;
    const next = new Array<number>(chances.length + most - least).fill(0);
    for (let drawn = least; drawn <= most; drawn++) {
      const ways = logChoose(after.trials, drawn) + logChoose(before.trials, passes - drawn);
      const chance = Math.exp(ways - logChoose(before.trials + after.trials, passes));
      chances.forEach((sofar, total) => {
        (next[total + drawn - least] as number) += sofar * chance;
      });
    }
    chances = next;
    seen += after.passes - least;
  }
  return 2 * Math.min(sum(chances.slice(0, seen + 1)), sum(chances.slice(seen)));
}

function logChoose(total: number, drawn: number): number {
  return gammaln(total + 1) - gammaln(drawn + 1) - gammaln(total - drawn + 1);
}

/** The Mantel–Haenszel z² grows in step with the trials, so they must grow by POWERED / z². */
function trialsWanted(pairs: readonly Pair[]): number {
  let excess = 0;
  let variance = 0;
  for (const { before, after } of pairs) {
    const total = before.trials + after.trials;
    const pooled = (before.passes + after.passes) / total;
    excess += after.passes - after.trials * pooled;
    variance += (before.trials * after.trials * pooled * (1 - pooled)) / (total - 1);
  }
  const now = sum(pairs.map(({ before, after }) => before.trials + after.trials)) / (2 * pairs.length);
  // With no difference to go by: n = 2 · POWERED · p(1 − p) / δ² trials a run, at the worst p of a half.
  const wanted =
    Math.abs(excess) > 1e-9
      ? (now * POWERED * variance) / excess ** 2
      : POWERED / 2 / SMALL_DIFFERENCE ** 2 / pairs.length;
  return Math.max(1, Math.ceil(wanted - now));
}
