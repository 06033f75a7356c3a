export { decodeLogs, decodeTraces, type Encoding } from './decode.js';
export { inMib, LIMITS, OtlpError, overLimit } from './limits.js';
export { encodeResponse, encodeStatus, type Signal } from './replies.js';
export type { Decoded } from './request.js';
export { sizeOf } from './size.js';
