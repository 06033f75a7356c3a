import { stringify } from 'yaml';
import { groupBy, type Step } from '../../trace/index.js';
import type { Gate } from '../statistics/gates.js';
import type { CaseSummary, Cost, Summary } from '../statistics/summary.js';
import type { Trial } from '../types.js';
import type { Block, Cell, Tone } from './document.js';

/** `brief` shows a few of the trials that went wrong; `full` shows every trial. */
export type Depth = 'brief' | 'full';

const BRIEF = { trials: 10, steps: 20, characters: 90 };
const FULL = { steps: 500, characters: 2000 };
const MOST_K = 10;
const TONES: Record<Trial['status'] | CaseSummary['stability'], Tone> = {
  pass: 'good',
  suspect: 'warning',
  inconclusive: 'warning',
  fail: 'bad',
  'stable pass': 'good',
  flaky: 'warning',
  'stable fail': 'bad',
};
const STATUS_WORDS = { pass: 'passed', suspect: 'passed but suspicious', fail: 'failed', inconclusive: 'inconclusive' };

export function percent(share: number): string {
  return `${(share * 100).toFixed(1).replace(/\.0$/, '')}%`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function section(heading: string, blocks: Block[]): Block[] {
  const filled = blocks.filter((block) => block.kind !== 'table' || block.rows.length > 0);
  return filled.length > 0 ? [{ kind: 'heading', text: heading }, ...filled] : [];
}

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

/** What a trial did wrong, or why nothing can be said. */
export function trialProblems({ findings, reasons }: Trial): { text: string; tone: Tone }[] {
  return [
    ...findings.map(({ rule, layer, severity, step, message }) => ({
      text: `${rule} (${layer}${step === undefined ? '' : `, step ${step}`}): ${message}`,
      tone: severity === 'hard' ? ('bad' as const) : ('warning' as const),
    })),
    ...reasons.map((text) => ({ text, tone: 'warning' as const })),
  ];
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

function everyTrial(trials: Trial[]): Block[] {
  return [...groupBy(trials, (trial) => trial.case)].map(([id, own]) => ({
    kind: 'details',
    text: id,
    tone: TONES[own.toSorted(worstFirst)[0]?.status ?? 'pass'],
    blocks: own.map((trial) => trialDetails(trial, `trial ${trial.trial}`, FULL)),
  }));
}

/** One trial for each distinct way in which a case went wrong. */
function someTrials(trials: Trial[]): Block[] {
  const troubled = trials.filter((trial) => trial.status !== 'pass' && trialProblems(trial).length > 0);
  const kinds = [
    ...groupBy(troubled.sort(worstFirst), (one) =>
      JSON.stringify([one.case, one.status, [...new Set(one.findings.map(({ rule }) => rule))]]),
    ).values(),
  ];
  const blocks = kinds.slice(0, BRIEF.trials).map((alike) => {
    const trial = alike[0] as Trial;
    const others = alike.length > 1 ? ` and ${alike.length - 1} like it` : '';
    return trialDetails(trial, `${trial.case}, trial ${trial.trial}${others}`, BRIEF);
  });
  if (kinds.length <= BRIEF.trials) return blocks;
  return [...blocks, { kind: 'line', text: `${kinds.length - BRIEF.trials} more are in the report of --html FILE.` }];
}

function worstFirst(a: Trial, b: Trial): number {
  const order = ['fail', 'inconclusive', 'suspect', 'pass'];
  return order.indexOf(a.status) - order.indexOf(b.status);
}

function trialDetails(trial: Trial, name: string, limits: typeof FULL): Block {
  const { trace, stderr } = trial.attempt;
  const blamed = new Set(trial.findings.map(({ step }) => step));
  const clip = (text: string): string =>
    text.length > limits.characters ? `${text.slice(0, limits.characters)}…` : text;
  const rows = trace.steps.slice(0, limits.steps).map((step): Cell[] => {
    const [what, result] = describeStep(step).map(clip) as [string, string];
    const index = blamed.has(step.index) ? { text: `${step.index} ◀`, tone: 'bad' as const } : String(step.index);
    return [index, what, result, duration(step.durationMs)];
  });
  if (trace.steps.length > rows.length) rows.push(['', `${trace.steps.length - rows.length} more steps`, '', '']);
  const blocks: Block[] = [
    ...trialProblems(trial).map((problem): Block => ({ kind: 'line', ...problem })),
    { kind: 'table', head: ['step', 'what', 'result', 'time'], rows },
  ];
  if (stderr) blocks.push({ kind: 'code', text: stderr });
  return { kind: 'details', text: `${name}: ${STATUS_WORDS[trial.status]}`, tone: TONES[trial.status], blocks };
}

function describeStep(step: Step): [string, string] {
  if (step.kind !== 'tool') return [`${step.kind}: ${step.text ?? ''}`, ''];
  const call = `${step.tool} ${JSON.stringify(step.args) ?? ''}`;
  const result = JSON.stringify(step.result) ?? '';
  return [call, step.status === 'ok' ? result : [step.status, step.error ?? result].filter(Boolean).join(': ')];
}

function missingFixtures(trials: Trial[]): Block[] {
  const lacking = trials.filter((trial) => trial.missingFixtures);
  return [...groupBy(lacking, (trial) => trial.case)].flatMap(([id, own]): Block[] => {
    const calls = new Map(own.flatMap((one) => one.missingFixtures ?? []).map((call) => [JSON.stringify(call), call]));
    const fixtures = [...calls.values()].slice(0, BRIEF.steps).map((call) => ({ ...call, result: 'FILL IN' }));
    const tools = [...new Set(fixtures.map(({ tool }) => tool))].join(',');
    return [
      { kind: 'line', text: `Add to the fixtures of ${id}, or let the real tool answer once with --record ${tools}:` },
      { kind: 'code', text: stringify(fixtures).trimEnd() },
    ];
  });
}

function duration(ms: number | undefined): string {
  if (ms === undefined) return '';
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
