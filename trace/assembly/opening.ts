import { type Item, systemPromptOf } from '../messages/index.js';
import type { Execution } from './executions.js';
import { splitPrompt } from './frames.js';
import { firstOf, type ModelCall } from './model-calls.js';
import { BEFORE_ANY_SPAN, type Speech } from './script.js';
import type { Node } from './tree.js';

/** How a turn begins. */
export interface Opening {
  input: string | undefined;
  /** The user's step; undefined when the request was made in an earlier trace. */
  request: Speech | undefined;
  history: Item[];
  /** Messages of this trace from before its first model span. */
  lead: Item[];
  system: string | undefined;
}

export function readOpening(
  frames: readonly Node[],
  first: ModelCall | undefined,
  executions: readonly Execution[],
): Opening {
  let frame: Node | undefined;
  const given = firstOf(frames, (node) => {
    frame = node;
    const items = node.dialect.input(node.span);
    return items?.some((item) => item.kind === 'user' && item.text !== undefined) ? items : undefined;
  });
  const asked = given && splitPrompt(given);
  const prompted = first?.input && splitPrompt(first.input);
  const input = asked?.request?.text ?? prompted?.request?.text;
  const system =
    first?.system ??
    (given && systemPromptOf(given)) ??
    firstOf([...(first?.nodes ?? []), ...frames], ({ dialect, span }) => dialect.system(span));

  const before = prompted?.before.length ? prompted.before : (asked?.before ?? []);
  const after = prompted?.after ?? asked?.after ?? [];
  // The prompt may wrap the request in a template or in retrieved text, which the agent has then seen too.
  const shown = prompted?.request?.text;
  const text = input !== undefined && shown?.includes(input) ? shown : input;
  const ranBefore = executions.filter(({ node }) => !first || node.span.startUs <= first.atUs);
  const earlier = countEarlier(after, asked?.after, ranBefore);
  if (earlier > 0) {
    const request: Item[] = (prompted ?? asked)?.request ? [{ kind: 'user', text }] : [];
    const history = [...before, ...request, ...after.slice(0, earlier)];
    return { input, request: undefined, history, lead: after.slice(earlier), system };
  }
  const spanId = input === undefined ? undefined : (given ? frame : first?.nodes[0])?.span.spanId;
  const request: Speech = { kind: 'user', text, atUs: BEFORE_ANY_SPAN, spanId };
  return { input, request, history: before, lead: after, system };
}

/**
 * Calls after the user's last message in the first prompt were made in an earlier trace, as when each model call is a
 * trace or a run resumes after an approval, unless this trace shows that they are its own.
 */
function countEarlier(after: Item[], givenToAgent: Item[] | undefined, ranBefore: readonly Execution[]): number {
  const isToolItem = (item: Item): boolean => item.kind === 'call' || item.kind === 'result';
  if (!after.some(isToolItem) || (givenToAgent && !givenToAgent.some(isToolItem))) return 0;
  const ids = new Set(ranBefore.map(({ id }) => id));
  const names = new Set(ranBefore.map(({ name }) => name));
  const namesWithoutId = new Set(ranBefore.map(({ id, name }) => (id === undefined ? name : undefined)));
  const own = after.findIndex(
    (item) =>
      item.kind === 'call' &&
      (item.id === undefined ? names.has(item.name) : ids.has(item.id) || namesWithoutId.has(item.name)),
  );
  return own === -1 ? after.length : own;
}
