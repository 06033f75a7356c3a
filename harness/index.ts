export type { Block, Cell, Tone } from './reports/document.js';
export type { EvalOptions } from './runs/evaluate.js';
export type { Summary } from './statistics/summary.js';
export type { Run } from './types.js';

/** Running and reporting, which the server never needs, load on demand. */
export function loadHarness(): Promise<typeof import('./on-demand.js')> {
  return import('./on-demand.js');
}
