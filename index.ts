import { readEntries } from './formats/index.js';
import { declare, type RuleSet } from './rules/index.js';
import type { Trace } from './trace/index.js';

export { grade, loadRules, RuleFileError, type RuleSet } from './rules/index.js';
export type { Finding, Json, Step, Trace, Verdict } from './trace/index.js';

/**
 * The traces in files and folders that have a model, tool or agent step to grade, as `rules` see them. A bad record
 * throws. `grade` applies the declarations of its own rules, whichever were given here.
 */
export async function* readTraces(paths: string | string[], rules?: RuleSet): AsyncIterable<Trace> {
  for await (const { trace, gradable } of readEntries([paths].flat())) if (gradable) yield await declare(trace, rules);
}
