import type { Item } from '../messages/index.js';
import type { Node } from './tree.js';

/**
 * The spans around a node that may hold the user's request and the final answer, outermost first: agents, and the
 * outermost span of a known library. The spans of a framework's inner steps hold its own state.
 */
export function framesAround(node: Node | undefined): Node[] {
  const known: Node[] = [];
  for (let above = node; above; above = above.parent) {
    if (above.role === 'agent' || above.role === 'other') known.push(above);
  }
  return known.reverse().filter((frame, at) => at === 0 || frame.role === 'agent');
}

/** What was said last, provided that no call follows it. */
export function closingText(items: readonly Item[] | undefined): string | undefined {
  const last = items?.at(-1);
  return last?.kind === 'assistant' ? last.text : undefined;
}

export interface Prompt {
  /** Earlier turns. */
  before: Item[];
  /** The last message of the user. */
  request: Extract<Item, { text: unknown }> | undefined;
  /** What the agent has done about it so far. */
  after: Item[];
}

export function splitPrompt(items: readonly Item[]): Prompt {
  const at = items.findLastIndex((item) => item.kind === 'user');
  return {
    before: items.slice(0, Math.max(at, 0)),
    request: items[at] as Prompt['request'],
    after: items.slice(at + 1),
  };
}
