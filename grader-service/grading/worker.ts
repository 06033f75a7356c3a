// What worker threads run: one export for each kind of task. Nothing here may load embedded ClickHouse.
import { compileRules, type RuleSet, type RuleSource } from '../../rules/index.js';
import type { Cause } from '../../store/index.js';
import { backtestDraft, type DraftRequest, type DraftResult } from '../reading/backtest-job.js';
import { type CaseFile, type CaseRequest, caseOf } from '../reading/case-job.js';
import { type EntryForm, encodeEntries } from '../reading/entries-job.js';
import { evidenceText } from '../reading/evidence-job.js';
import { shrinkJob } from '../upkeep/shrink-job.js';
import type { LoadedJob } from './assemble-job.js';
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

export function entriesTask(job: LoadedJob & { form: EntryForm; rules: RuleText }): ReturnType<typeof encodeEntries> {
  return encodeEntries(job, rulesOf(job.rules));
}

export const evidenceTask: (job: LoadedJob) => string = evidenceText;

export function backtestTask(job: LoadedJob & DraftRequest & { rules: RuleText }): Promise<DraftResult> {
  return backtestDraft(job, rulesOf(job.rules));
}

export function caseTask(job: LoadedJob & CaseRequest & { rules: RuleText }): Promise<CaseFile | undefined> {
  return caseOf(job, rulesOf(job.rules));
}

export function shrinkTask(job: LoadedJob & { rules: RuleText }): Promise<Uint8Array> {
  return shrinkJob(job, rulesOf(job.rules));
}
