export type { FileProblem } from './inputs.js';
export { readEntries, readEvidence } from './read.js';
export type { ReadOptions } from './reading.js';
