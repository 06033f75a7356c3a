export { assembleTrace, MAX_TRACE_SPANS } from './assemble.js';
export { HINTS } from './hints.js';
export { EARLIER_TURNS, linkTurns } from './link-turns.js';
