import { filtersOf, isPlain, type Node } from '../ast.js';
import type { Scope } from '../scope.js';
import { collapse, type Sequence, sequenceOf } from '../values.js';
import { type Build, type Closure, unsupported } from './closure.js';
import { filterChain } from './filters.js';
import { traceList } from './step-lists.js';

type Fields = Record<string, unknown>;
type Reader = (owner: Fields) => unknown;

/** V8 reads a field that the code names several times faster than one whose name is in a variable. */
const READERS: Record<string, Reader> = {
  tool: (step) => step.tool,
  kind: (step) => step.kind,
  status: (step) => step.status,
  args: (step) => step.args,
  result: (step) => step.result,
  text: (step) => step.text,
};

export function path(node: Node, build: Build): Closure {
  const nodes = node.steps as Node[];
  if (nodes[0]?.consarray || (node.keepSingletonArray && nodes.some((step) => step.consarray))) unsupported();
  const listed = traceList(nodes, build);
  const steps = nodes.slice(listed ? 2 : 0).map((step) => {
    const stages = filterChain(filtersOf({ type: step.type, stages: step.stages }), build);
    const closure = build(step);
    return stages ? (item: unknown, scope: Scope): unknown => stages(closure(item, scope), scope) : closure;
  });
  const startsAtVariable = nodes[0]?.type === 'variable';
  const walk: Closure = (input, scope) => {
    let items: Sequence = Array.isArray(input) && !startsAtVariable ? input : [input];
    if (listed) items = listed(input, scope) as Sequence;
    for (let place = 0; place < steps.length; place++) {
      items = advance(items, steps[place] as Closure, place === steps.length - 1, scope);
    }
    return collapse(items, node.keepSingletonArray);
  };
  const names = nodes.slice(startsAtVariable ? 1 : 0);
  const isDirect = !node.keepSingletonArray && isPlain(nodes[0] as Node);
  if (!isDirect || !names.every((step) => step.type === 'name' && isPlain(step))) return walk;
  const keys = names.map((step) => step.value as string);
  return fields(startsAtVariable ? steps[0] : undefined, keys, walk);
}

/** `a.b.c` with no sequence made, until an array turns up on the way. */
function fields(start: Closure | undefined, keys: string[], walk: Closure): Closure {
  if (keys.some((key) => key in Object.prototype)) return walk;
  const readers = keys.map((key) => READERS[key] ?? ((owner: Fields) => owner[key]));
  return (input, scope) => {
    let value = start ? start(input, scope) : input;
    for (let place = 0; place < readers.length; place++) {
      if (typeof value !== 'object' || value === null) return undefined;
      if (Array.isArray(value)) return walk(input, scope);
      value = (readers[place] as Reader)(value as Fields);
    }
    return Array.isArray(value) && (value as Sequence).sequence ? walk(input, scope) : value;
  };
}

function advance(items: unknown[], step: Closure, isLast: boolean, scope: Scope): Sequence {
  const results: unknown[] = [];
  for (const item of items) {
    const result = step(item, scope);
    if (result !== undefined) results.push(result);
  }
  const [only] = results as Sequence[];
  if (isLast && results.length === 1 && Array.isArray(only) && !only.sequence) return only;
  const flat = sequenceOf();
  for (const result of results as Sequence[]) {
    const isList = Array.isArray(result) && !result.cons;
    scope.budget.spend(isList ? result.length : 1);
    if (isList) for (const inner of result) flat.push(inner);
    else flat.push(result);
  }
  return flat;
}
