import { mean } from 'simple-statistics';
import { groupBy } from '../../trace/index.js';
import type { Run } from '../types.js';
import { type Pair, type PairedTest, pairedTest } from './paired-test.js';
import { conclusiveTally } from './tally.js';

export interface Comparison extends PairedTest {
  /** Mean pass rates of the paired cases. */
  before: number;
  after: number;
  cases: ({ id: string } & Pair)[];
  /** Cases that one run lacks, or in which it has no conclusive trial. */
  unpaired: string[];
  /** Paired cases whose task, history or fixtures differ between the runs. */
  edited: string[];
  /** Trials left out, being evidence for neither run. */
  inconclusive: { before: number; after: number };
}

export function compareRuns(before: Run, after: Run): Comparison {
  const [first, second] = [before, after].map((run) => groupBy(run.trials, (trial) => trial.case));
  const all = [...new Set([...before.cases, ...after.cases].map(({ id }) => id))].map((id) => ({
    id,
    before: conclusiveTally(first?.get(id) ?? []),
    after: conclusiveTally(second?.get(id) ?? []),
  }));
  const isPaired = (pair: Pair): boolean => pair.before.trials > 0 && pair.after.trials > 0;
  const cases = all.filter(isPaired);
  if (cases.length === 0) {
    throw new Error('The runs cannot be compared: no case has a conclusive trial in both. Run both on the same cases.');
  }
  const inputs = new Map(before.cases.map(({ id, inputs }) => [id, inputs]));
  const inconclusive = (run: Run): number => run.trials.filter(({ status }) => status === 'inconclusive').length;
  return {
    ...pairedTest(cases),
    before: mean(cases.map(({ before }) => before.passes / before.trials)),
    after: mean(cases.map(({ after }) => after.passes / after.trials)),
    cases,
    unpaired: all.filter((pair) => !isPaired(pair)).map(({ id }) => id),
    edited: after.cases.filter((one) => inputs.has(one.id) && inputs.get(one.id) !== one.inputs).map(({ id }) => id),
    inconclusive: { before: inconclusive(before), after: inconclusive(after) },
  };
}
