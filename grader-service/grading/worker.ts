// What worker threads run: one export for each kind of task. Nothing here may load embedded ClickHouse.
import { compileRules, type RuleSet, type RuleSource } from '../../rules/index.js';
import type { Cause } from '../../store/index.js';
import { backtestDraft, type DraftRequest, type DraftResult } from '../reading/backtest-job.js';
import { type CaseFile, type CaseRequest, caseOf } from '../reading/case-job.js';
import { evidenceText } from '../reading/evidence-job.js';
import { shrinkJob } from '../upkeep/shrink-job.js';
import { assembleJob, type LoadedJob } from './assemble-job.js';
import { gradeJob, type JobResult } from './grade-job.js';

export interface RuleText {
  hash: string;
  sources: RuleSource[];
}

let compiled: { hash: string; rules: RuleSet } | undefined;

function rulesOf({ hash, sources }: RuleText): RuleSet {
  if (compiled?.hash !== hash) compiled = { hash, rules: compileRules(sources) };
  return compiled.rules;
}

export function gradeTask(job: LoadedJob & { rules: RuleText; cause: Cause }): Promise<JobResult> {
  return gradeJob(job, rulesOf(job.rules), job.cause);
}

/** Each target's `TraceEntry` as JSON, which the main thread can pass on without parsing it. */
export function entriesTask(job: LoadedJob & { form: 'whole' | 'list' }): [traceId: string, entry: Uint8Array][] {
  const encoder = new TextEncoder();
  return Array.from(assembleJob(job), ({ stored, entry }) => {
    if (job.form === 'list') entry.trace.tools = [];
    return [stored.traceId, encoder.encode(JSON.stringify(entry))];
  });
}

export const evidenceTask: (job: LoadedJob) => string = evidenceText;

export function backtestTask(job: LoadedJob & DraftRequest & { rules: RuleText }): Promise<DraftResult> {
  return backtestDraft(job, rulesOf(job.rules));
}

export function caseTask(job: LoadedJob & CaseRequest & { rules: RuleText }): Promise<CaseFile | undefined> {
  return caseOf(job, rulesOf(job.rules));
}

export const shrinkTask: (job: LoadedJob) => Uint8Array = shrinkJob;
