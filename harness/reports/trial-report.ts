import { stringify } from 'yaml';
import { groupBy, type Step } from '../../trace/index.js';
import type { Trial } from '../types.js';
import type { Block, Cell, Tone } from './document.js';
import { duration, TONES } from './wording.js';

const BRIEF = { trials: 10, steps: 20, characters: 90 };
const FULL = { steps: 500, characters: 2000 };
const STATUS_WORDS = { pass: 'passed', suspect: 'passed but suspicious', fail: 'failed', inconclusive: 'inconclusive' };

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

export function everyTrial(trials: Trial[]): Block[] {
  return [...groupBy(trials, (trial) => trial.case)].map(([id, own]) => ({
    kind: 'details',
    text: id,
    tone: TONES[own.toSorted(worstFirst)[0]?.status ?? 'pass'],
    blocks: own.map((trial) => trialDetails(trial, `trial ${trial.trial}`, FULL)),
  }));
}

/** One trial for each distinct way in which a case went wrong. */
export function someTrials(trials: Trial[]): Block[] {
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

export function missingFixtures(trials: Trial[]): Block[] {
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
