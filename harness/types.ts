import type { Card, Tier } from '../cases/index.js';
import type { Finding, Json, Trace, VerdictStatus } from '../trace/index.js';

/** `decided`: the harness stopped the agent after the one step that the case is about. `silent`: it did nothing. */
export type Ending = 'answered' | 'decided' | 'silent' | 'crashed' | 'time-limit' | 'call-limit' | 'output-limit';

/** What happened in a trial, apart from any judgement of it: enough to grade it again without the agent. */
export interface Attempt {
  trace: Trace;
  ending: Ending;
  /** For people: the exit code, or the limit that was passed. */
  detail?: string;
  /** The end of the agent's standard error, kept when it gave no answer. */
  stderr?: string;
  /** Indexes of the steps that had no fixture. */
  unanswered: number[];
  /** Why the trace may hold another trial's steps, or lack its own. */
  crosstalk?: string;
  /** Digests of the prompt and tools, and the model's name, as the agent's spans gave them. */
  observed: Fingerprint;
}

export interface Judgement {
  /** `suspect` is a pass with a soft finding. */
  status: VerdictStatus;
  category?: string;
  findings: Finding[];
  /** Why it is inconclusive, and which checks did not run. */
  reasons: string[];
  missingFixtures?: { tool: string; args?: Json }[];
}

export interface Trial extends Judgement {
  case: string;
  /** Counts from 0 within a case, across its wordings. */
  trial: number;
  /** 0 is the task itself; paraphrases count from 1. */
  wording: number;
  attempt: Attempt;
}

export type Fingerprint = Partial<Record<'prompt' | 'model' | 'tools' | 'code', string>>;

/** A case as a run remembers it. */
export interface PlannedCase {
  id: string;
  tier: Tier;
  trials: number;
  minPassRate?: number;
  /** Digest of all that the agent is given: when it changes, old trials answer another question. */
  inputs?: string;
}

export interface RunHeader {
  startedAt?: string;
  agent?: string;
  /** Digest of the cases, rules, agent and settings. Only a run with the same key can be resumed. */
  key?: string;
  card?: Card;
  cases: PlannedCase[];
  fingerprint?: Fingerprint;
  promptFiles?: string[];
}

export interface Run extends RunHeader {
  trials: Trial[];
  /** Passes of each case in the baseline that the run was held to. */
  baseline?: ({ case: string } & Tally)[];
  /** Set when anything but a healthy pass fails a gate. */
  strict?: boolean;
  /** For people: what changed since the baseline, and what was recorded. */
  notes?: string[];
}

export interface Tally {
  passes: number;
  trials: number;
}
