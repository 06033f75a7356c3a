import type { Span } from '../api/types.js';

export interface PlacedSpan {
  span: Span;
  depth: number;
}

/** Parents before their children, siblings by start. A span whose parent is missing, or in a cycle, starts a tree. */
export function spanTree(spans: Span[]): PlacedSpan[] {
  const sorted = spans.toSorted((a, b) => a.startUs - b.startUs);
  const children = new Map(sorted.map(({ spanId }): [string | undefined, Span[]] => [spanId, []]));
  for (const span of sorted) children.get(span.parentId)?.push(span);
  const placed = new Map<Span, number>();
  for (const root of [...sorted.filter(({ parentId }) => !children.has(parentId)), ...sorted]) {
    const stack: PlacedSpan[] = [{ span: root, depth: 0 }];
    for (let next = stack.pop(); next; next = stack.pop()) {
      if (placed.has(next.span)) continue;
      placed.set(next.span, next.depth);
      for (const span of children.get(next.span.spanId)?.toReversed() ?? [])
        stack.push({ span, depth: next.depth + 1 });
    }
  }
  return [...placed].map(([span, depth]) => ({ span, depth }));
}
