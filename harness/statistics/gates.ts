import { probit, sum } from 'simple-statistics';
import { TIERS, type Tier } from '../../cases/index.js';
import { groupBy } from '../../trace/index.js';
import type { Run, Tally, Trial } from '../types.js';
import { tally } from './tally.js';

/** The chance that an unchanged agent fails some gate of a run, shared between the gates that chance can move. */
const FALSE_ALARMS = 0.05;

export interface Gate extends Tally {
  scope: 'case' | 'tier';
  name: string;
  /** The fewest passes that clear it. */
  bar: number;
  passed: boolean;
}

interface Expectation extends Tally {
  id: string;
  tier: Tier;
  expected: number;
  variance: number;
}

/**
 * A gate for each case and each tier, exploration apart. With no baseline every trial must pass. With one, the bar is
 * the baseline's passes less what chance explains: n·p − z·√(n·p(1 − p)(1 + n / n₀)), the lower prediction limit
 * for a binomial count (Nelson 1982), with Bonferroni's correction. A trial that has not run is not a pass.
 */
export function gatesOf(run: Run): Gate[] {
  const trialsOf = groupBy(run.trials, (trial) => trial.case);
  const baseline = new Map(run.baseline?.map((entry) => [entry.case, entry]));
  const passesOf = (trials: Trial[]): number =>
    run.strict ? trials.filter(({ status }) => status === 'pass').length : tally(trials).passes;

  const cases = run.cases
    .filter(({ tier }) => run.strict || tier !== 'exploration')
    .map(({ id, tier, trials, minPassRate }): Expectation => {
      const past = run.strict || minPassRate !== undefined ? undefined : baseline.get(id);
      const own = { id, tier, trials, passes: passesOf(trialsOf.get(id) ?? []) };
      if (!past?.trials) return { ...own, expected: trials * (run.strict ? 1 : (minPassRate ?? 1)), variance: 0 };
      const rate = past.passes / past.trials;
      return { ...own, expected: trials * rate, variance: trials * rate * (1 - rate) * (1 + trials / past.trials) };
    });

  const tiers = TIERS.map((tier) => ({ tier, members: cases.filter((one) => one.tier === tier) })).filter(
    ({ members }) => members.length > 0,
  );
  const z = probit(1 - FALSE_ALARMS / Math.max(1, tiers.length + cases.filter(({ variance }) => variance > 0).length));
  const gate = (scope: Gate['scope'], name: string, members: Expectation[]): Gate => {
    const total = (key: 'passes' | 'trials' | 'expected' | 'variance'): number => sum(members.map((one) => one[key]));
    const bar = Math.max(0, Math.ceil(total('expected') - z * Math.sqrt(total('variance')) - 1e-9));
    return { scope, name, passes: total('passes'), trials: total('trials'), bar, passed: total('passes') >= bar };
  };
  return [
    ...tiers.map(({ tier, members }) => gate('tier', tier, members)),
    ...cases.map((one) => gate('case', one.id, [one])),
  ];
}
