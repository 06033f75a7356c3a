export * from './evidence.js';
export * from './types.js';
export { isDeeperThan, isObject, MAX_JSON_DEPTH, parseJson } from './json.js';
export * from './redaction/index.js';
export * from './otlp/index.js';
export { describeSpan } from './dialects/index.js';
export { readRecord } from './records/index.js';
export * from './assembly/index.js';
export * from './files/index.js';
