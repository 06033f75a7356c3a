import { asText } from '../json.js';
import type { Execution } from './executions.js';
import { closingText } from './frames.js';
import type { ModelCall } from './model-calls.js';
import type { Node } from './tree.js';

/** How a turn ends. With no `output`, `isMissing` tells an answer that was not recorded from one never given. */
export interface Closing {
  output?: string;
  spanId?: string;
  isMissing: boolean;
}

export function readClosing(
  frames: readonly Node[],
  last: ModelCall | undefined,
  lastRun: Execution | undefined,
): Closing {
  for (const { dialect, span, uncut, role } of frames) {
    const items = dialect.output(span);
    const output = closingText(items) ?? (items?.length === 0 && !last ? '' : undefined);
    if (output !== undefined) return { output, spanId: span.spanId, isMissing: false };
    if (uncut && !items) return { isMissing: true };
    if (role !== undefined && dialect.failure(span)) return { isMissing: false };
  }
  if (lastRun?.result !== undefined && lastRun.node.dialect.answers(lastRun.node.span) && !lastRun.resultIsCut) {
    return { output: asText(lastRun.result), spanId: lastRun.node.span.spanId, isMissing: false };
  }
  if (!last) return { isMissing: true };
  const { span, dialect } = last.nodes[0];
  const output = closingText(last.output);
  if (output !== undefined) return { output, spanId: span.spanId, isMissing: false };
  if (!last.output) return { isMissing: dialect.failure(span) === undefined };
  return { isMissing: last.output.at(-1)?.kind === 'assistant' };
}
