import type { Step, VerdictStatus } from './types.js';

/** What a trace's `tools` holds: the same objects as in `steps`, so it is built again after a trace is parsed. */
export function toolCalls(steps: readonly Step[]): Step[] {
  return steps.filter((step) => step.kind === 'tool');
}

/** Whether a verdict sends its trace to review. */
export function isFlagged(status: VerdictStatus): boolean {
  return status === 'fail' || status === 'suspect';
}
