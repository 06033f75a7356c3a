import type { Comparison } from '../statistics/compare.js';
import { SMALL_DIFFERENCE } from '../statistics/paired-test.js';
import type { Block, Cell } from './document.js';
import { counted, percent, section } from './wording.js';

const HEADLINES = {
  better: { text: 'The second run is better', tone: 'good' },
  worse: { text: 'The second run is worse', tone: 'bad' },
  'not enough evidence': { text: 'There is not enough evidence that the runs differ', tone: 'warning' },
} as const;

export function comparisonBlocks(comparison: Comparison): Block[] {
  const { verdict, pValue, cases, unpaired, edited, inconclusive } = comparison;
  const rows = cases.flatMap(({ id, before, after }): Cell[][] => {
    const change = after.passes / after.trials - before.passes / before.trials;
    const cell: Cell = change > 0 ? { text: 'up', tone: 'good' } : { text: 'down', tone: 'bad' };
    return change === 0 ? [] : [[id, `${before.passes}/${before.trials}`, `${after.passes}/${after.trials}`, cell]];
  });
  const notes = [
    adviceOf(comparison),
    unpaired.length > 0 && `Left out, with no conclusive trial in one of the runs: ${unpaired.join(', ')}.`,
    edited.length > 0 && `Edited between the runs, so a change may not be the agent's: ${edited.join(', ')}.`,
    inconclusive.before + inconclusive.after > 0 &&
      `Inconclusive trials left out: ${inconclusive.before} of the first run, ${inconclusive.after} of the second.`,
  ];
  const rates = `${percent(comparison.before)} to ${percent(comparison.after)} on ${counted(cases.length, 'case')}`;
  const chance = pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toFixed(3)}`;
  return [
    ...section('Cases that changed', [{ kind: 'table', head: ['case', 'first', 'second', 'change'], rows }]),
    { kind: 'line', text: `${HEADLINES[verdict].text}: ${rates} (${chance}).`, tone: HEADLINES[verdict].tone },
    ...notes.flatMap((text): Block[] => (text ? [{ kind: 'line', text }] : [])),
  ];
}

function adviceOf({ moreTrials, moreCases, difference }: Comparison): string | undefined {
  if (moreCases) return `Cases moved both ways. It would take about ${counted(moreCases, 'more case')} to tell.`;
  if (!moreTrials) return undefined;
  const size = Math.abs(difference) > 1e-9 ? 'this size' : `${SMALL_DIFFERENCE * 100} points`;
  return `It would take about ${counted(moreTrials, 'more trial')} of each case, in both runs, to show a difference of ${size}.`;
}
