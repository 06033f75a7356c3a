import { setMaxListeners } from 'node:events';
import pLimit from 'p-limit';
import type { Case } from '../../cases/index.js';
import { keepRecordings } from '../../cases/index.js';
import { judgeAttempt } from '../checks/judge-attempt.js';
import type { OracleSettings } from '../checks/oracles.js';
import { runTrial, type TrialSettings } from '../trials/trial.js';
import { TrialServer } from '../trials/trial-server.js';
import type { Trial } from '../types.js';

export interface Slated {
  testCase: Case;
  trial: number;
}

export interface RunSettings extends TrialSettings {
  concurrency: number;
  oracles?: OracleSettings;
  onTrial(trial: Trial): void;
  onNote(text: string): void;
}

/** When the harness breaks, or the run is interrupted, every agent is ended before this throws. */
export async function runTrials(slate: readonly Slated[], settings: RunSettings): Promise<void> {
  const server = new TrialServer();
  await server.start();
  const broken = new AbortController();
  const signal = AbortSignal.any([settings.signal, broken.signal]);
  setMaxListeners(0, signal);

  const run = async ({ testCase, trial }: Slated): Promise<void> => {
    signal.throwIfAborted();
    const place = { trial, wording: trial % testCase.wordings.length };
    const { attempt, calls } = await runTrial(testCase, place, server, { ...settings, signal });
    const recorded = keepRecordings(testCase, calls);
    if (recorded.length > 0) settings.onNote(`Recorded ${recorded.join(', ')} in ${testCase.file}.`);
    const judgement = await judgeAttempt(testCase, attempt, settings.oracles);
    // Ctrl-C also reaches a sandbox, whose end would look like the agent's fault.
    signal.throwIfAborted();
    settings.onTrial({ case: testCase.id, ...place, ...judgement, attempt });
  };
  // While recording, one trial's new fixture spares the next a real call.
  const limit = pLimit(settings.record.length > 0 ? 1 : settings.concurrency);
  await limit.map(slate, (slated) => run(slated).catch((error) => broken.abort(error)));
  await server.stop();
  signal.throwIfAborted();
}
