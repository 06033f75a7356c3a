import { asText, type JsonObject } from '../trace/index.js';
import type { PastStep } from './schema.js';

/** A case's history as OpenAI chat messages, in which a call and its reply are two. */
export function toMessages(history: readonly PastStep[]): JsonObject[] {
  return history.flatMap((step, at): JsonObject[] => {
    if ('role' in step) return [step as JsonObject];
    const { tool, args = {}, result = null, error } = step;
    const id = `past_${at}`;
    const content = asText(result);
    return [
      {
        role: 'assistant',
        content: null,
        tool_calls: [{ id, type: 'function', function: { name: tool, arguments: JSON.stringify(args) } }],
      },
      { role: 'tool', tool_call_id: id, content: error === undefined ? content : `Error: ${error}` },
    ];
  });
}
