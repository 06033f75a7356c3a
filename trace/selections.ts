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

/** Whether a turn has stopped to wait for an approval. */
export function isPaused({ steps }: Pick<Trace, 'steps'>): boolean {
  return steps.findLast(({ kind, status }) => kind === 'user' || status === 'waiting')?.kind === 'tool';
}
