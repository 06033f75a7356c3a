import { appendFileSync, createReadStream, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { TIERS } from '../../cases/index.js';
import { toolCalls } from '../../trace/index.js';
import type { Run, Trial } from '../types.js';

// A run file is JSON Lines: the run without its trials, then each trial as it ends.
const FORMAT = 1;
const OPENING = `{"tracegradeRun":`;
/** How the output of `--json` starts. It holds its run. */
const SUMMARY_OPENING = '{"ok":';

const trialShape = z.looseObject({
  case: z.string(),
  trial: z.number(),
  status: z.enum(['pass', 'suspect', 'fail', 'inconclusive']),
  findings: z.array(z.looseObject({})),
  reasons: z.array(z.string()),
  attempt: z.looseObject({ trace: z.looseObject({ steps: z.array(z.looseObject({})) }) }),
});
const runShape = z.looseObject({
  cases: z.array(z.looseObject({ id: z.string(), tier: z.enum(TIERS), trials: z.number() })),
  trials: z.array(trialShape),
});

/** Replaces the file at once, so that it is never half written. */
export function writeRun(file: string, { trials, ...header }: Run): void {
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, `${JSON.stringify({ tracegradeRun: FORMAT, ...header })}\n`);
  for (const trial of trials) appendTrial(draft, trial);
  renameSync(draft, file);
}

export function appendTrial(file: string, trial: Trial): void {
  const { tools: _, ...trace } = trial.attempt.trace;
  appendFileSync(file, `${JSON.stringify({ ...trial, attempt: { ...trial.attempt, trace } })}\n`);
}

/** For `--json`: each trial keeps its verdict, answer and cost, and leaves its timeline to the run file. */
export function withoutSteps(run: Run): Run {
  const trials = run.trials.map(({ attempt, ...trial }): Trial => {
    const { id, start, durationMs, output, outcome, tokens, models, cost, scores } = attempt.trace;
    const trace = {
      id,
      start,
      durationMs,
      output,
      outcome,
      tokens,
      models,
      cost,
      scores,
      steps: [],
      tools: [],
      attributes: {},
    };
    return { ...trial, attempt: { ...attempt, trace: { ...trace, gaps: ['steps'] } } };
  });
  return { ...run, trials };
}

/** A run file, or what `--json` printed. Nothing for a file of another kind. */
export async function readRun(file: string): Promise<Run | undefined> {
  const input = createReadStream(file);
  const lines: string[] = [];
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      const text = line.trim();
      if (!text) continue;
      if (lines.length === 0 && !text.startsWith(OPENING) && !text.startsWith(SUMMARY_OPENING)) return undefined;
      lines.push(text);
    }
  } finally {
    input.destroy();
  }
  const [header, ...trials] = lines.flatMap((line, at) => {
    try {
      return [JSON.parse(line)];
    } catch (error) {
      // A kill can cut the last trial short, and then it has not run.
      if (at > 0 && at === lines.length - 1) return [];
      throw new Error(`${file} is damaged at record ${at + 1}: ${(error as Error).message}`);
    }
  });
  if (!header) return undefined;
  const { tracegradeRun: format = FORMAT, ...rest } = header;
  if (format !== FORMAT) throw new Error(`${file} was written by a newer tracegrade.`);
  const run: Run = 'ok' in header ? header.run : { ...rest, trials };
  const { error } = runShape.safeParse(run);
  if (error) throw new Error(`${file} is not a run:\n${z.prettifyError(error)}`);
  for (const { attempt } of run.trials) attempt.trace.tools = toolCalls(attempt.trace.steps);
  return run;
}
