export { parseContent, parseText, stopsShort } from './content.js';
export { readDefinitions } from './definitions.js';
export { type Failure, failureInResult, failureOf, failureOfValue } from './failure.js';
export * from './items.js';
export { readToolMessage, roleOf } from './message.js';
export { unwrapBlocks, unwrapGeminiResult } from './parts.js';
export { readInstructions, readMessages, readUtterance } from './read.js';
export * from './steps.js';
