import type { Step, Trace, TraceEntry, VerdictStatus } from './types.js';

/** What a trace's `tools` holds: the same objects as in `steps`, so it is built again after a trace is parsed. */
export function toolCalls(steps: readonly Step[]): Step[] {
  return steps.filter((step) => step.kind === 'tool');
}

/** Whether a verdict sends its trace to review. */
export function isFlagged(status: VerdictStatus): boolean {
  return status === 'fail' || status === 'suspect';
}

/** An entry as it is written down: `tools` repeats `steps`, and `toolCalls` puts it back. */
export function withoutToolList(entry: TraceEntry): TraceEntry {
  return { ...entry, trace: { ...entry.trace, tools: [] } };
}

/** Whether a turn has stopped to wait for an approval: a call waits, and its agent has not gone on to others. */
export function isPaused({ steps }: Pick<Trace, 'steps'>): boolean {
  const at = steps.findLastIndex(({ kind, status }) => kind === 'user' || status === 'waiting');
  const held = steps[at];
  if (held?.kind !== 'tool') return false;
  return !steps.slice(at + 1).some(({ tool, agent, round }) => tool && agent === held.agent && round !== held.round);
}
