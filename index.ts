export { readTraces } from './formats/index.js';
export { grade, loadRules, RuleFileError, type RuleSet } from './rules/index.js';
export type { Finding, Json, Step, Trace, Verdict } from './trace/index.js';
