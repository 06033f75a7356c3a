import { declare, type RuleSet } from '../../rules/index.js';
import type { TraceEntry } from '../../trace/index.js';
import { assembleJob, type LoadedJob } from '../grading/assemble-job.js';
import { markWorkingOn } from '../grading/progress.js';

/** In a `list`, `tools` is left empty: it repeats `steps`. */
export type EntryForm = 'whole' | 'list';

/** The job's targets as these rules see them. */
export async function* declaredEntries(job: LoadedJob, rules: RuleSet): AsyncIterable<TraceEntry> {
  for (const { entry, index } of assembleJob(job)) {
    markWorkingOn(job.progress, index);
    yield { ...entry, trace: await declare(entry.trace, rules) };
  }
}

/** Each target's entry as JSON, which the main thread can pass on without parsing it. */
export async function encodeEntries(
  job: LoadedJob & { form: EntryForm },
  rules: RuleSet,
): Promise<[traceId: string, entry: Uint8Array][]> {
  const encoder = new TextEncoder();
  const encoded: [string, Uint8Array][] = [];
  for await (const entry of declaredEntries(job, rules)) {
    if (job.form === 'list') entry.trace.tools = [];
    encoded.push([entry.trace.id, encoder.encode(JSON.stringify(entry))]);
  }
  return encoded;
}
