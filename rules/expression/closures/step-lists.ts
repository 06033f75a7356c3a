import type { Step } from '../../../trace/index.js';
import { conjunctsOf, filtersOf, isPlain, isTest, type Node } from '../ast.js';
import type { Scope } from '../scope.js';
import { picksLast, StepIndex, type StepRange } from '../step-index.js';
import { sequenceOf } from '../values.js';
import type { Build, Closure } from './closure.js';
import { filterChain, predicatesOf } from './filters.js';

type Search = (scope: Scope) => StepRange;

/** The steps of a list that pass the tests that `filters` begin with, and the filters that are left. */
function search(list: 'before' | 'after' | 'steps' | 'tools', filters: Node[], build: Build): [Search, Node[]] {
  const testCount = [...filters, undefined].findIndex((filter) => !filter || !isTest(filter));
  const tests = filters.slice(0, testCount);
  const index = new StepIndex(tests.flatMap(conjunctsOf), build);
  return [(scope) => index.select(list, scope), filters.slice(testCount)];
}

/** Applies the filters that are left, without copying the range to take one step from it. */
function pick(filters: Node[], build: Build): (range: StepRange, scope: Scope) => unknown {
  const place = filters[0]?.type === 'number' ? Math.floor(filters[0].value as number) : undefined;
  const rest = filterChain(filters.slice(place === undefined ? 0 : 1), build);
  return ({ steps, from, to }, scope) => {
    const at = place === undefined ? from : place + (place < 0 ? to : from);
    const end = place === undefined ? to : at + 1;
    const items = sequenceOf(at >= from && end <= to ? steps.slice(at, end) : []);
    scope.budget.spend(items.length >> 3);
    return rest ? rest(items, scope) : items;
  };
}

export function side(node: Node, build: Build): Closure {
  const name = node.binding as 'before' | 'after';
  const filters = predicatesOf(node);
  const [find, rest] = search(name, filters, build);
  const take = pick(rest, build);
  const isLast = picksLast(filters);
  return (_, scope) => {
    const found = (filters.length === 0 ? scope.side(name) : take(find(scope), scope)) as Step[];
    scope.timeline.noteSide(name, isLast ? found[0] : undefined);
    return found;
  };
}

function isTraceList([head, list]: Node[]): boolean {
  if (head?.binding !== 'trace' || !isPlain(head) || list?.type !== 'name' || !list.stages) return false;
  return (list.value === 'steps' || list.value === 'tools') && isPlain({ ...list, stages: undefined });
}

/** `$trace.tools[…]`, which a rule on each step would otherwise scan again and again. */
export function traceList(nodes: Node[], build: Build): Closure | undefined {
  if (!isTraceList(nodes)) return undefined;
  const [find, rest] = search(nodes[1]?.value as 'steps' | 'tools', filtersOf(nodes[1] as Node), build);
  const take = pick(rest, build);
  return (_, scope) => take(find(scope), scope);
}

/** The size of `$before[…]`, `$after[…]` or `$trace.tools[…]`, without the list itself. */
export function sizeOf(node: Node, build: Build): ((scope: Scope) => number) | undefined {
  const isSide = (node.binding === 'before' || node.binding === 'after') && isPlain({ ...node, predicate: undefined });
  const last = node.steps?.length === 2 && isPlain(node) && isTraceList(node.steps) ? node.steps[1] : undefined;
  const filters = filtersOf(last ?? node);
  if (!(isSide || last) || filters.length === 0 || !filters.every(isTest)) return undefined;
  const [find] = search((last?.value ?? node.binding) as 'before', filters, build);
  return (scope) => {
    const { from, to } = find(scope);
    if (isSide) scope.timeline.noteSide(node.binding as 'before' | 'after');
    return to - from;
  };
}
