import { existsSync, readFileSync, statSync } from 'node:fs';
import type { Case } from '../../cases/index.js';
import { digest } from '../../cases/index.js';
import type { Fingerprint, Run } from '../types.js';

const SCRIPT = /\.([cm]?[jt]s|py|sh|rb|php|pl|go|java|lua)$/;
const PARTS = { prompt: 'prompt', model: 'model', tools: 'tools', code: "agent's code" } as const;

export interface Subject {
  agent?: string;
  promptFiles?: string[];
  model?: string;
}

/** What can be known of the agent without running it. Its code is the scripts that its command names. */
export function declaredFingerprint({ agent, promptFiles, model }: Subject, cases: readonly Case[]): Fingerprint {
  const code = (agent?.match(/"[^"]*"|'[^']*'|[^\s"']+/g) ?? [])
    .map((word) => word.replace(/^["']|["']$/g, ''))
    .filter((word) => SCRIPT.test(word) && existsSync(word) && statSync(word).isFile());
  const tools = new Set(cases.map(({ tools, toolDefinitions }) => JSON.stringify([tools, toolDefinitions])));
  return {
    prompt: promptFiles && digest(promptFiles.map(textOf)),
    model,
    tools: digest([...tools].sort()),
    code: code.length > 0 ? digest(code.map(textOf)) : undefined,
  };
}

/** Digest of all that a case gives the agent. Its checks are no part of that. */
export function inputsOf({ wordings, history, tools, toolDefinitions, fixtures, environment }: Case): string {
  const world = environment && 'module' in environment ? [textOf(environment.module), environment.state] : environment;
  return digest([wordings, history, tools, toolDefinitions, fixtures, world]);
}

/** For people: the parts, declared or seen in spans, that both runs know and that differ. */
export function fingerprintChanges(baseline: Run, run: Run): string[] {
  const ids = new Set(run.cases.map(({ id }) => id));
  const isSameSet = baseline.cases.length === ids.size && baseline.cases.every(({ id }) => ids.has(id));
  const changed = (Object.keys(PARTS) as (keyof Fingerprint)[]).filter((part) => {
    const [before, now] = [baseline.fingerprint?.[part], run.fingerprint?.[part]];
    if (before && now && before !== now && (part !== 'tools' || isSameSet)) return true;
    const seen = new Map(baseline.trials.map((trial) => [trial.case, trial.attempt.observed[part]]));
    const known = new Set(baseline.trials.map((trial) => trial.attempt.observed[part]));
    return run.trials.some(({ case: id, attempt }) => {
      return seen.get(id) && attempt.observed[part] && !known.has(attempt.observed[part]);
    });
  });
  const inputs = new Map(baseline.cases.map(({ id, inputs }) => [id, inputs]));
  const edited = run.cases.filter((one) => inputs.has(one.id) && inputs.get(one.id) !== one.inputs);
  const parts = [...changed.map((part) => PARTS[part]), ...edited.map(({ id }) => `the inputs of ${id}`)];
  return parts.length > 0 ? [`The fingerprint has changed since the baseline: ${parts.join(', ')}.`] : [];
}

function textOf(file: string): string {
  return readFileSync(file, 'utf8').replaceAll('\r\n', '\n');
}
