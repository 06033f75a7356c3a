export type { Finding, Json, Step, Trace, Verdict } from './trace/index.js';
