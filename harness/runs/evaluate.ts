import { existsSync, readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Case, Tier } from '../../cases/index.js';
import { digest, loadCases } from '../../cases/index.js';
import { groupBy } from '../../trace/index.js';
import { judgeAttempt } from '../checks/judge-attempt.js';
import type { OracleSettings } from '../checks/oracles.js';
import { conclusiveTally } from '../statistics/tally.js';
import type { Run, Trial } from '../types.js';
import { declaredFingerprint, fingerprintChanges, inputsOf, type Subject } from './fingerprint.js';
import { appendTrial, readRun, writeRun } from './run-file.js';

const RUNS_FOLDER = join('.tracegrade', 'runs');
/** The fewest at which `compare` can tell a fix of one case from chance, with a trial to spare. */
const DEFAULT_TRIALS = 5;

export interface EvalOptions extends Subject {
  /** A case file or a folder. */
  path: string;
  mode: 'live' | 'record' | 'replay';
  rules?: string[];
  /** Of each wording of each case. */
  trials?: number;
  tiers?: Tier[];
  only?: string[];
  concurrency?: number;
  limits: Case['limits'];
  record: string[];
  baseline?: string;
  out?: string;
  resume?: boolean;
  strict?: boolean;
  oracles?: OracleSettings;
  signal: AbortSignal;
  onProgress(done: number, total: number): void;
}

/** Runs or replays a set of cases. The run is in `file`, trial by trial, however this ends. */
export async function evaluate(options: EvalOptions): Promise<{ run: Run; file: string }> {
  const set = await loadCases(options.path, options.rules);
  const cases = select(set.cases, options);
  const baselineFile = options.baseline ?? set.baselineFile;
  const isOptional = options.mode === 'record' || (options.mode === 'live' && !options.baseline);
  const baseline = existsSync(baselineFile) ? await readRun(baselineFile) : undefined;
  if (!baseline && (!isOptional || existsSync(baselineFile))) {
    throw new Error(`There is no baseline run in ${baselineFile}. Accept a run as one with --mode record.`);
  }

  if (options.mode === 'replay' && baseline?.trials.some(({ attempt }) => attempt.trace.gaps.includes('steps'))) {
    throw new Error(`${baselineFile} is the output of --json, which has no steps. Replay the run file that it names.`);
  }

  const { run, file } =
    options.mode === 'replay' ? await replay(cases, baseline as Run, options) : await live(cases, options);
  const order = new Map(cases.map(({ id }, at) => [id, at]));
  run.trials.sort((a, b) => (order.get(a.case) ?? 0) - (order.get(b.case) ?? 0) || a.trial - b.trial);
  run.card = set.card;
  run.strict = options.strict;
  run.notes = [...(run.notes ?? []), ...(baseline ? fingerprintChanges(baseline, run) : [])];
  if (options.mode === 'record') {
    writeRun(baselineFile, accepted(run, baseline, set.cases));
    run.notes.push(`This run is now the baseline, in ${baselineFile}.`);
  }
  const bar = options.mode === 'record' ? run : baseline;
  if (bar) {
    const trialsOf = groupBy(bar.trials, (trial) => trial.case);
    run.baseline = [...trialsOf].map(([id, trials]) => ({ case: id, ...conclusiveTally(trials) }));
    const excused = run.baseline.filter((one) => order.has(one.case) && one.trials > 0 && one.passes === 0);
    const names = excused.map((one) => one.case).join(', ');
    if (names && !run.strict) run.notes.push(`These never pass in the baseline, so their bar is 0: ${names}.`);
  }
  writeRun(file, run);
  return { run, file };
}

function select(cases: Case[], { path, tiers, only }: EvalOptions): Case[] {
  const isNamed = (id: string, name: string): boolean => id === name || id.startsWith(`${name}/`);
  const unknown = only?.find((name) => !cases.some(({ id }) => isNamed(id, name)));
  if (unknown) throw new Error(`${path} has no case "${unknown}". "tracegrade cases list ${path}" shows its cases.`);
  const chosen = cases.filter(
    ({ id, tier }) => (tiers?.includes(tier) ?? true) && (only?.some((name) => isNamed(id, name)) ?? true),
  );
  if (chosen.length === 0) throw new Error(`${path} has no such case in the tier ${tiers?.join(' or ')}.`);
  return chosen;
}

function newRun(cases: Case[], subject: Subject, trialsOf: (testCase: Case) => number): Run {
  return {
    startedAt: new Date().toISOString(),
    agent: subject.agent,
    promptFiles: subject.promptFiles,
    fingerprint: declaredFingerprint(subject, cases),
    cases: cases.map((one) => {
      return { id: one.id, tier: one.tier, trials: trialsOf(one), minPassRate: one.minPassRate, inputs: inputsOf(one) };
    }),
    trials: [],
    notes: [],
  };
}

function fileFor({ startedAt = '' }: Run): string {
  return join(RUNS_FOLDER, `${startedAt.replace(/[:.]/g, '-')}.jsonl`);
}

async function live(cases: Case[], options: EvalOptions): Promise<{ run: Run; file: string }> {
  const { agent, limits, oracles } = options;
  if (!agent) throw new Error('Name the agent\'s command, such as --agent "node agent.mjs".');
  const trialsOf = ({ wordings }: Case): number => (options.trials ?? DEFAULT_TRIALS) * wordings.length;
  const fresh = newRun(cases, options, trialsOf);
  const checks = cases.map(({ rules, grader, limits, context }) => [rules.hash, grader, limits, context]);
  const models = [oracles?.judgeModel, oracles?.embeddingModel];
  fresh.key = digest([agent, fresh.fingerprint, fresh.cases, checks, limits, models]);
  const { run, file } = options.resume
    ? await findUnfinished(fresh.key, options.out)
    : { run: fresh, file: options.out ?? fileFor(fresh) };
  writeRun(file, run);

  const done = new Set(run.trials.map((trial) => `${trial.trial} ${trial.case}`));
  const slate = cases
    .flatMap((testCase) => Array.from({ length: trialsOf(testCase) }, (_, trial) => ({ testCase, trial })))
    .filter(({ testCase, trial }) => !done.has(`${trial} ${testCase.id}`));
  const total = done.size + slate.length;
  const { runTrials } = await import('./run-trials.js');
  await runTrials(slate, {
    ...options,
    agent,
    concurrency: options.concurrency ?? Math.min(8, 2 * availableParallelism()),
    onNote: (text) => run.notes?.push(text),
    onTrial(trial) {
      appendTrial(file, trial);
      options.onProgress(run.trials.push(trial), total);
    },
  }).catch((error) => {
    if (!options.signal.aborted) throw error;
    const kept = `${run.trials.length} of ${total} trials are in ${file}`;
    throw new Error(`Interrupted: ${kept}. To go on, give the same command with --resume.`);
  });
  // Recording adds fixtures.
  run.cases = newRun(cases, options, trialsOf).cases;
  return { run, file };
}

async function findUnfinished(key: string, out: string | undefined): Promise<{ run: Run; file: string }> {
  const stored = existsSync(RUNS_FOLDER) ? readdirSync(RUNS_FOLDER).filter((name) => name.endsWith('.jsonl')) : [];
  const files = out ? [out] : stored.map((name) => join(RUNS_FOLDER, name));
  for (const file of files.filter(existsSync).sort().reverse()) {
    const run = await readRun(file);
    if (run?.key === key) return { run: { ...run, notes: [], baseline: undefined }, file };
  }
  throw new Error(
    `There is nothing to resume in ${out ?? RUNS_FOLDER}: no run has these cases, rules, agent and settings.`,
  );
}

/** A case that the baseline lacks has one trial that did not run, so its gate fails. */
async function replay(cases: Case[], baseline: Run, options: EvalOptions): Promise<{ run: Run; file: string }> {
  const recorded = groupBy(baseline.trials, (trial) => trial.case);
  const subject = {
    agent: options.agent ?? baseline.agent,
    promptFiles: options.promptFiles ?? baseline.promptFiles,
    model: options.model,
  };
  const run = newRun(cases, subject, ({ id }) => recorded.get(id)?.length ?? 1);
  run.notes = cases.filter(({ id }) => !recorded.has(id)).map(({ id }) => `The baseline has no trial of ${id}.`);
  const models = new Set(baseline.trials.flatMap(({ attempt }) => attempt.observed.model ?? []));
  if (options.model && !baseline.fingerprint?.model && models.size > 0) {
    baseline.fingerprint = { ...baseline.fingerprint, model: [...models].sort().join(', ') };
  }
  for (const testCase of cases) {
    for (const { trial, wording, attempt } of recorded.get(testCase.id) ?? []) {
      const judgement = await judgeAttempt(testCase, attempt, options.oracles);
      options.signal.throwIfAborted();
      run.trials.push({ case: testCase.id, trial, wording, ...judgement, attempt });
      options.onProgress(run.trials.length, baseline.trials.length);
    }
  }
  return { run, file: options.out ?? fileFor(run) };
}

/** Recording a part of a set keeps the old baseline of the rest. */
function accepted(run: Run, old: Run | undefined, all: Case[]): Run {
  const rest = new Set(all.map(({ id }) => id));
  for (const { id } of run.cases) rest.delete(id);
  const kept: Trial[] = old?.trials.filter((trial) => rest.has(trial.case)) ?? [];
  return {
    ...run,
    notes: undefined,
    fingerprint: { ...run.fingerprint, tools: declaredFingerprint({}, all).tools },
    cases: [...run.cases, ...(old?.cases.filter(({ id }) => rest.has(id)) ?? [])],
    trials: [...run.trials, ...kept],
  };
}
