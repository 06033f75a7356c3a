import { declare, gradeDeclared, type RuleHealth, type RuleSet } from '../../rules/index.js';
import { type Cause, encodeReading, joinLines } from '../../store/index.js';
import type { Verdict } from '../../trace/index.js';
import { type Assembled, assembleJob, type LoadedJob } from './assemble-job.js';
import { recheckTime } from './phase.js';
import { markWorkingOn } from './progress.js';

/** What the main thread needs to know of one graded trace. */
export interface Graded {
  traceId: string;
  status: Verdict['status'] | 'ungraded';
  cause: Cause;
  lastReceived: number;
  recheckAt: number;
  /** It has its root, and was graded for its own arrival and not for an earlier turn's. */
  prompt?: boolean;
  /** Set when the trace itself broke grading. */
  fault?: string;
}

export interface JobResult {
  /** For `writeVerdicts`. */
  lines: Uint8Array;
  graded: Graded[];
  health: RuleHealth;
}

export async function gradeJob(job: LoadedJob, rules: RuleSet, given: Cause): Promise<JobResult> {
  const health: RuleHealth = new Map();
  const lines: string[] = [];
  const graded: Graded[] = [];
  for (const assembled of assembleJob(job)) {
    const { stored, entry, index } = assembled;
    markWorkingOn(job.progress, index);
    const verdict = entry.gradable ? await verdictOf(assembled, rules, health) : undefined;
    const cause = given === 'live' && stored.imported ? 'import' : given;
    const recheckAt = recheckTime(stored, entry, job.moment);
    lines.push(encodeReading({ stored, trace: entry.trace, verdict, gradedAt: job.moment.now, recheckAt, cause }));
    graded.push({
      traceId: stored.traceId,
      status: verdict?.status ?? 'ungraded',
      cause,
      lastReceived: stored.stamps.at(-1) as number,
      recheckAt,
      fault: assembled.fault,
    });
  }
  return { lines: joinLines(lines), graded, health };
}

async function verdictOf(assembled: Assembled, rules: RuleSet, health: RuleHealth): Promise<Verdict> {
  try {
    if (!assembled.fault) {
      assembled.entry.trace = await declare(assembled.entry.trace, rules);
      return await gradeDeclared(assembled.entry.trace, rules, health);
    }
  } catch (error) {
    assembled.fault = `grading this trace failed with ${(error as Error).name}`;
  }
  return {
    traceId: assembled.stored.traceId,
    rulesHash: rules.hash,
    status: 'inconclusive',
    risk: 0,
    riskParts: {},
    findings: [],
    skipped: [{ rule: '*', reason: assembled.fault }],
  };
}
