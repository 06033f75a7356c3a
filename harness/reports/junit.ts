import junit, { type Builder } from 'junit-report-builder';
import { sum } from 'simple-statistics';
import { groupBy } from '../../trace/index.js';
import type { Summary } from '../statistics/summary.js';
import { describeGate } from './run-report.js';
import { trialProblems } from './trial-report.js';

/**
 * A suite for each tier and a test for each case, which fails as its gate does. Where no trial failed, and the gate
 * was missed for inconclusive ones, it is an error. A case that has no gate and did not always pass is skipped.
 */
export function junitReport({ run, gates, cases }: Summary): string {
  // The package's types describe its ES build, and Node loads the CommonJS one.
  const builder = (junit as unknown as Builder).newBuilder();
  const trialsOf = groupBy(run.trials, (trial) => trial.case);
  const gateOf = new Map(gates.map((gate) => [`${gate.scope} ${gate.name}`, gate]));
  const summaryOf = new Map(cases.map((one) => [one.id, one]));
  for (const [tier, members] of groupBy(run.cases, (one) => one.tier)) {
    const suite = builder.testSuite().name(tier);
    for (const { id } of members) {
      const trials = trialsOf.get(id) ?? [];
      const seconds = sum(trials.map(({ attempt }) => attempt.trace.durationMs)) / 1000;
      const test = suite.testCase().className(tier).name(id).time(seconds);
      const problems = [...new Set(trials.flatMap(trialProblems).map(({ text }) => text))].join('\n');
      const { passes = 0, inconclusive = 0 } = summaryOf.get(id) ?? {};
      const gate = gateOf.get(`case ${id}`);
      if (gate && !gate.passed) {
        const isUnproven = passes < gate.bar && passes + inconclusive === trials.length;
        if (isUnproven) test.error(describeGate(gate), 'inconclusive', problems);
        else test.failure(describeGate(gate)).stacktrace(problems);
        continue;
      }
      if (!gate && passes < trials.length) test.skipped();
      test.standardOutput(`${passes} of ${trials.length} passed, ${inconclusive} inconclusive\n${problems}`.trim());
    }
    const gate = gateOf.get(`tier ${tier}`);
    const test = gate && suite.testCase().className(tier).name('(the tier as a whole)');
    if (gate && !gate.passed) test?.failure(describeGate(gate));
  }
  return builder.build();
}
