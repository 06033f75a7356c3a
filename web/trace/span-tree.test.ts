import fc from 'fast-check';
import { expect, test } from 'vitest';
import { spanTree } from './span-tree.js';

test('every span is placed once, under its parent, even with cycles and missing parents', () => {
  const parents = fc.array(fc.option(fc.nat(12), { nil: undefined }), { maxLength: 10 });
  const holds = (parentIds: (number | undefined)[]) => {
    const spans = parentIds.map((parent, index) => ({
      spanId: `${index}`,
      parentId: parent?.toString(),
      startUs: -index,
    }));
    const tree = spanTree(spans);
    expect(tree.map(({ span }) => span.spanId).sort()).toEqual(spans.map(({ spanId }) => spanId));
    for (const [place, { span, depth }] of tree.entries()) {
      const above = tree.slice(0, place).findLast((other) => other.depth < depth);
      if (depth > 0) expect(above.span.spanId).toBe(span.parentId);
    }
  };
  fc.assert(fc.property(parents, holds), { seed: 6 });
});
