import { filtersOf, type Node } from '../ast.js';
import { finite, giveUp, isTruthy, sequenceOf } from '../values.js';
import type { Build, Closure } from './closure.js';

export function predicatesOf(node: Node): Node[] {
  return filtersOf({ type: node.type, predicate: node.predicate });
}

export function filterChain(filters: Node[], build: Build): Closure | undefined {
  const chain = filters.map((filter) => filterBy(filter, build));
  if (chain.length <= 1) return chain[0];
  return (items, scope) => chain.reduce((kept, filter) => filter(kept, scope), items);
}

function filterBy(filter: Node, build: Build): Closure {
  if (filter.type === 'number') {
    const place = Math.floor(filter.value as number);
    return (items) => {
      const item = (Array.isArray(items) ? items : [items]).at(place);
      return Array.isArray(item) ? item : sequenceOf(item === undefined ? [] : [item]);
    };
  }
  const test = build(filter);
  return (input, scope) => {
    const items = Array.isArray(input) ? input : [input];
    const kept = sequenceOf();
    scope.budget.spend(items.length);
    for (let place = 0; place < items.length; place++) {
      const item = items[place];
      const result = test(item, scope);
      if (result === false) continue;
      if (typeof result === 'number') {
        if (Array.isArray(item)) giveUp();
        const wanted = Math.floor(finite(result));
        if (place === (wanted < 0 ? items.length + wanted : wanted)) kept.push(item);
      } else if (Array.isArray(result) && typeof result[0] === 'number') giveUp();
      else if (isTruthy(result)) kept.push(item);
    }
    return kept;
  };
}
