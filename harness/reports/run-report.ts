import type { Gate } from '../statistics/gates.js';
import type { CaseSummary, Cost, Summary } from '../statistics/summary.js';
import type { Block, Cell } from './document.js';
import { everyTrial, missingFixtures, someTrials } from './trial-report.js';
import { counted, duration, percent, section, TONES } from './wording.js';

/** `brief` shows a few of the trials that went wrong; `full` shows every trial. */
export type Depth = 'brief' | 'full';

const MOST_K = 10;

/** The run as a whole. */
export function overviewBlocks(summary: Summary): Block[] {
  const { counts, interval, passRate, run } = summary;
  const ks = summary.passHatK.slice(0, MOST_K).map((_, at) => at);
  const row = (name: string, values: number[]): Cell[] => [name, ...ks.map((at) => values[at]?.toFixed(3) ?? '')];
  const range = interval ? ` (95% interval ${percent(interval.low)} to ${percent(interval.high)})` : '';
  const size = `${counted(counts.trials, 'trial')} of ${counted(summary.cases.length, 'case')}`;
  const warnings = [
    ...(counts.notRun > 0 ? [`The run is unfinished: ${counted(counts.notRun, 'trial')} did not run.`] : []),
    ...(run.notes ?? []),
  ];
  const lines = [
    `${counts.healthy} passed and healthy, ${counts.suspicious} passed but suspicious, ${counts.failed} failed, ` +
      `${counts.inconclusive} inconclusive.`,
    summary.outages > 0 ? `${counted(summary.outages, 'trial')} met a tool outage, with the agent not at fault.` : '',
    summary.p95Ms ? `A trial takes ${duration(summary.medianMs)} (95%: within ${duration(summary.p95Ms)}).` : '',
    summary.tokens ? `Tokens: ${summary.tokens.input} in, ${summary.tokens.output} out.` : '',
  ];
  return [
    { kind: 'line', text: passRate === null ? 'No trial has run.' : `Pass rate ${percent(passRate)}${range}, ${size}` },
    ...lines.filter(Boolean).map((text): Block => ({ kind: 'line', text })),
    {
      kind: 'table',
      head: ['k', ...ks.map((at) => String(at + 1))],
      rows: [row('pass^k (all pass)', summary.passHatK), row('pass@k (any passes)', summary.passAtK)],
    },
    ...warnings.map((text): Block => ({ kind: 'line', text, tone: 'warning' })),
    ...gateBlocks(summary.gates),
  ];
}

/** The run by case, category, rule and tool, and on to the step. */
export function detailBlocks(summary: Summary, depth: Depth): Block[] {
  const card = Object.entries(summary.run.card ?? {}).map(([key, text]) => [key.replaceAll('_', ' '), text]);
  return [
    ...section(
      'This set',
      card.map(([key, text]) => ({ kind: 'line', text: `${key}: ${text.trim()}` })),
    ),
    ...section('Cases', [casesTable(summary.cases)]),
    ...section('Failures', [
      {
        kind: 'table',
        head: ['category', 'trials'],
        rows: summary.categories.map(({ category, trials }) => [category, String(trials)]),
      },
    ]),
    ...section('Findings', [
      {
        kind: 'table',
        head: ['rule', 'severity', 'layer', 'trials'],
        rows: summary.rules.map(({ rule, severity, layer, trials }) => [rule, severity, layer, String(trials)]),
      },
    ]),
    ...section('Tools', [
      {
        kind: 'table',
        head: ['tool', 'calls', 'failed', 'median time'],
        rows: summary.tools.map((one) => [one.tool, String(one.calls), String(one.failures), duration(one.medianMs)]),
      },
    ]),
    ...section('Trials', depth === 'full' ? everyTrial(summary.run.trials) : someTrials(summary.run.trials)),
    ...section('Fixtures to add', missingFixtures(summary.run.trials)),
  ];
}

export function describeGate({ scope, name, passes, trials, bar }: Gate): string {
  return `${scope} ${name}: ${passes} of ${trials} passed, and the bar is ${bar}`;
}

function gateBlocks(gates: Gate[]): Block[] {
  if (gates.length === 0) return [{ kind: 'line', text: 'No gate applies: these cases are for exploration.' }];
  const failed = gates.filter((gate) => !gate.passed);
  if (failed.length === 0) return [{ kind: 'line', text: 'Every gate is cleared.', tone: 'good' }];
  return failed.map((gate) => ({ kind: 'line', text: `Gate failed: ${describeGate(gate)}.`, tone: 'bad' }));
}

function casesTable(cases: CaseSummary[]): Block {
  const share = (value: number | undefined): string => (value === undefined ? '' : percent(value));
  const tokens = ({ tokens }: Cost): string => (tokens ? String(tokens.input + tokens.output) : '');
  const columns: [string, (one: CaseSummary) => Cell][] = [
    ['case', (one) => one.id],
    ['tier', (one) => one.tier],
    ['passed', (one) => `${one.passes}/${one.trials}`],
    ['inconclusive', (one) => (one.inconclusive > 0 ? String(one.inconclusive) : '')],
    ['stability', (one) => ({ text: one.stability, tone: TONES[one.stability] })],
    ['majority', (one) => one.majority],
    ['same answer', (one) => share(one.answerAgreement)],
    ['across wordings', (one) => share(one.paraphraseAgreement)],
    ['time', (one) => duration(one.medianMs || undefined)],
    ['tokens', tokens],
  ];
  const shown = columns.filter(([, cell]) => cases.some((one) => cell(one) !== ''));
  return {
    kind: 'table',
    head: shown.map(([name]) => name),
    rows: cases.map((one) => shown.map(([, cell]) => cell(one))),
  };
}
