import { mean, median, modeFast, quantile, sum } from 'simple-statistics';
import { OUTAGE, type Tier } from '../../cases/index.js';
import { groupBy } from '../../trace/index.js';
import type { Run, Tally, Trial } from '../types.js';
import { type Gate, gatesOf } from './gates.js';
import { passAtK, passHatK, passRateInterval } from './pass-rates.js';
import { passed, tally } from './tally.js';

export interface Cost {
  /** Of one trial. */
  medianMs: number;
  p95Ms: number;
  /** Of all trials; absent when none reported any. */
  tokens?: { input: number; output: number };
}

export interface CaseSummary extends Tally, Cost {
  id: string;
  tier: Tier;
  inconclusive: number;
  stability: 'stable pass' | 'flaky' | 'stable fail' | 'inconclusive';
  /** The verdict of more than half of the trials. */
  majority: 'pass' | 'fail' | 'inconclusive' | 'tie';
  /** Share of trials that give the commonest answer to their wording. Absent with one trial a wording. */
  answerAgreement?: number;
  /** Share of wordings whose commonest answer is the commonest of all. Absent with one wording. */
  paraphraseAgreement?: number;
}

export interface Summary extends Partial<Cost> {
  /** True when every gate is cleared. */
  ok: boolean;
  /** Passes over all trials, inconclusive ones included. Null with no trials. */
  passRate: number | null;
  /** 95%. */
  interval?: { low: number; high: number };
  /** From k = 1. */
  passHatK: number[];
  passAtK: number[];
  counts: Record<'trials' | 'healthy' | 'suspicious' | 'failed' | 'inconclusive' | 'notRun', number>;
  /** Failed trials by primary category. */
  categories: { category: string; trials: number }[];
  /** Trials in which a tool was down and the agent did nothing wrong. */
  outages: number;
  rules: { rule: string; severity: string; layer: string; trials: number }[];
  tools: { tool: string; calls: number; failures: number; medianMs?: number }[];
  gates: Gate[];
  cases: CaseSummary[];
  run: Run;
}

export function summarize(run: Run): Summary {
  const { trials } = run;
  const trialsOf = groupBy(trials, (trial) => trial.case);
  const cases = run.cases.flatMap(({ id, tier }) => {
    const own = trialsOf.get(id);
    return own ? [summarizeCase(id, tier, own)] : [];
  });
  const having = (status: Trial['status']): Trial[] => trials.filter((trial) => trial.status === status);
  const gates = gatesOf(run);
  return {
    ok: gates.every((gate) => gate.passed),
    passRate: trials.length > 0 ? tally(trials).passes / trials.length : null,
    interval: passRateInterval(cases),
    passHatK: passHatK(cases),
    passAtK: passAtK(cases),
    counts: {
      trials: trials.length,
      healthy: having('pass').length,
      suspicious: having('suspect').length,
      failed: having('fail').length,
      inconclusive: having('inconclusive').length,
      notRun: sum(run.cases.map((planned) => planned.trials)) - trials.length,
    },
    categories: [...groupBy(having('fail'), (trial) => trial.category ?? 'uncategorised')]
      .map(([category, own]) => ({ category, trials: own.length }))
      .sort((a, b) => b.trials - a.trials),
    outages: trials.filter(({ category }) => category === OUTAGE).length,
    ...(trials.length > 0 && costOf(trials)),
    rules: rulesOf(trials),
    tools: toolsOf(trials),
    gates,
    cases,
    run,
  };
}

function summarizeCase(id: string, tier: Tier, trials: Trial[]): CaseSummary {
  const passes = trials.filter(passed).length;
  const failures = trials.filter(({ status }) => status === 'fail').length;
  const inconclusive = trials.length - passes - failures;
  const votes = [
    ['pass', passes],
    ['fail', failures],
    ['inconclusive', inconclusive],
  ] as const;
  const steady = passes > 0 ? 'stable pass' : 'stable fail';
  return {
    id,
    tier,
    passes,
    trials: trials.length,
    inconclusive,
    stability: passes > 0 && failures > 0 ? 'flaky' : inconclusive > 0 ? 'inconclusive' : steady,
    majority: votes.find(([, count]) => count > trials.length / 2)?.[0] ?? 'tie',
    ...agreementOf(trials),
    ...costOf(trials),
  };
}

function agreementOf(trials: Trial[]): Pick<CaseSummary, 'answerAgreement' | 'paraphraseAgreement'> {
  const answered = trials.filter(({ attempt }) => attempt.trace.output || attempt.ending === 'decided');
  const answers = [...groupBy(answered, (trial) => trial.wording).values()].map((own) => own.map(answerOf));
  const repeated = answers.filter((own) => own.length > 1);
  return {
    answerAgreement: repeated.length > 0 ? mean(repeated.map(commonestShare)) : undefined,
    paraphraseAgreement: answers.length > 1 ? commonestShare(answers.map((own) => modeFast(own))) : undefined,
  };
}

/** Answers agree when they have the same words and numbers. A single decision's answer is its call. */
function answerOf({ attempt: { trace } }: Trial): string {
  const text = trace.output ?? JSON.stringify([trace.tools[0]?.tool, trace.tools[0]?.args]);
  return (text.toLowerCase().match(/-?\p{N}+(?:[.,]\p{N}+)*|\p{L}+/gu) ?? []).join(' ');
}

function commonestShare(answers: string[]): number {
  const commonest = modeFast(answers);
  return answers.filter((answer) => answer === commonest).length / answers.length;
}

function costOf(trials: Trial[]): Cost {
  const durations = trials.map(({ attempt }) => attempt.trace.durationMs);
  const tokens = trials.flatMap(({ attempt }) => attempt.trace.tokens ?? []);
  return {
    medianMs: median(durations),
    p95Ms: quantile(durations, 0.95),
    tokens:
      tokens.length > 0
        ? { input: sum(tokens.map(({ input }) => input)), output: sum(tokens.map(({ output }) => output)) }
        : undefined,
  };
}

function rulesOf(trials: Trial[]): Summary['rules'] {
  const once = trials.flatMap(({ findings }) => [...new Map(findings.map((one) => [one.rule, one])).values()]);
  const counted = new Map<string, Summary['rules'][number]>();
  for (const { rule, severity, layer } of once) {
    const key = `${severity} ${rule}`;
    counted.set(key, { rule, severity, layer, trials: (counted.get(key)?.trials ?? 0) + 1 });
  }
  return [...counted.values()].sort((a, b) => a.severity.localeCompare(b.severity) || b.trials - a.trials);
}

function toolsOf(trials: Trial[]): Summary['tools'] {
  const steps = trials.flatMap(({ attempt }) => attempt.trace.tools);
  return [...groupBy(steps, (step) => step.tool ?? '')]
    .map(([tool, calls]) => {
      const durations = calls.flatMap(({ durationMs }) => durationMs ?? []);
      return {
        tool,
        calls: calls.length,
        failures: calls.filter(({ status }) => status === 'error' || status === 'timeout').length,
        medianMs: durations.length > 0 ? median(durations) : undefined,
      };
    })
    .sort((a, b) => b.calls - a.calls);
}
