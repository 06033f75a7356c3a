import type { Step } from '../../trace/index.js';
import { FUNCTIONS } from '../functions/index.js';
import { calleeOf, conjunctsOf, filtersOf, inline, isPlain, isTest, type Let, type Node, stringsOf } from './ast.js';
import { builtin } from './builtins.js';
import { binary } from './operators.js';
import { compilePattern } from './pattern.js';
import type { Scope } from './scope.js';
import { picksLast, StepIndex, type StepRange } from './step-index.js';
import { collapse, collectDescendants, finite, giveUp, isTruthy, lookup, type Sequence, sequenceOf } from './values.js';

/** Gives what the library would give, or throws, in which case the library has the last word. */
export type Closure = (input: unknown, scope: Scope) => unknown;

type Filter = (items: unknown, scope: Scope) => unknown;
/** Nothing compiled can recurse or wait, so one cell for each `:=` is enough. */
type Locals = ReadonlyMap<string, { value: unknown }>;

const UNSUPPORTED = Symbol('unsupported');
const compiled = new WeakMap<Node, Closure | undefined>();

/** Turns a tree into closures, if it has only the node kinds that rules commonly use. */
export function compile(ast: Node): Closure | undefined {
  if (!compiled.has(ast)) {
    try {
      compiled.set(ast, build(ast, new Map()));
    } catch (error) {
      if (error !== UNSUPPORTED) throw error;
      compiled.set(ast, undefined);
    }
  }
  return compiled.get(ast);
}

function unsupported(): never {
  throw UNSUPPORTED;
}

function build(node: Node, locals: Locals): Closure {
  if (node.group || node.tuple) unsupported();
  const isSide = node.binding === 'before' || node.binding === 'after';
  const core = isSide ? side(node, locals) : buildCore(node, locals);
  const filter = isSide ? undefined : filterChain(predicatesOf(node), locals);
  const { keepArray } = node;
  if (filter) return (input, scope) => collapse(filter(core(input, scope), scope), keepArray);
  const isCollapsed = ['binary', 'string', 'number', 'value', 'path'].includes(node.type) && !keepArray;
  return isCollapsed ? core : (input, scope) => collapse(core(input, scope), keepArray);
}

function predicatesOf(node: Node): Node[] {
  return filtersOf({ type: node.type, predicate: node.predicate });
}

function buildCore(node: Node, locals: Locals): Closure {
  const child = (operand: unknown): Closure => build(operand as Node, locals);
  const { value } = node;
  switch (node.type) {
    case 'string':
    case 'number':
    case 'value':
      return () => value;
    case 'name':
      return (input) => lookup(input, value as string);
    case 'path':
      return path(node, locals);
    case 'variable':
      return variable(node, locals);
    case 'descendant':
      return (input, scope) => {
        const found = input === undefined ? [] : collectDescendants(input, []);
        scope.budget.spend(found.length);
        return sequenceOf(found);
      };
    case 'binary':
      return binary(node, child(node.lhs), child(node.rhs)) ?? unsupported();
    case 'unary':
      if (value === '[') return array(node, locals);
      return value === '{' ? object(node, locals) : negation(child(node.expression));
    case 'condition': {
      const [condition, yes, no] = [child(node.condition), child(node.then), node.else && child(node.else)];
      return (input, scope) => (isTruthy(condition(input, scope)) ? yes(input, scope) : no?.(input, scope));
    }
    case 'block':
      return block(node, locals);
    case 'function':
      return call(node, node.arguments ?? [], locals);
    case 'apply': {
      const callee = node.rhs as Node;
      return isPlain(callee) ? call(callee, [node.lhs as Node, ...(callee.arguments ?? [])], locals) : unsupported();
    }
    default:
      return unsupported();
  }
}

function variable({ value, binding }: Node, locals: Locals): Closure {
  if (value === '') return (input) => input;
  if (binding === 'trace') return (_, scope) => scope.timeline.view;
  if (binding === 'step') return (_, scope) => scope.step;
  if (typeof binding === 'object') return letValue(binding);
  const cell = locals.get(value as string) ?? unsupported();
  return () => cell.value;
}

function letValue(binding: Let): Closure {
  const { ast, perStep } = binding;
  const closure = compile(ast) ?? unsupported();
  if (stringsOf(ast) || (isPlain(ast) && (ast.type === 'number' || ast.type === 'value'))) return closure;
  return (_, scope) => {
    const owner = perStep ? scope : scope.root;
    return owner.remember(closure, () => closure(owner.contextOf(binding), owner));
  };
}

function path(node: Node, locals: Locals): Closure {
  const nodes = node.steps as Node[];
  if (nodes[0]?.consarray || (node.keepSingletonArray && nodes.some((step) => step.consarray))) unsupported();
  const listed = traceList(nodes, locals);
  const steps = nodes.slice(listed ? 2 : 0).map((step) => {
    const stages = filterChain(filtersOf({ type: step.type, stages: step.stages }), locals);
    const closure = build(step, locals);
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
  return (input, scope) => {
    let value = start ? start(input, scope) : input;
    for (let place = 0; place < keys.length; place++) {
      if (typeof value !== 'object' || value === null) return undefined;
      if (Array.isArray(value)) return walk(input, scope);
      value = (value as Record<string, unknown>)[keys[place] as string];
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

function filterChain(filters: Node[], locals: Locals): Filter | undefined {
  const chain = filters.map((filter) => filterBy(filter, locals));
  if (chain.length <= 1) return chain[0];
  return (items, scope) => chain.reduce((kept, filter) => filter(kept, scope), items);
}

function filterBy(filter: Node, locals: Locals): Filter {
  if (filter.type === 'number') {
    const place = Math.floor(filter.value as number);
    return (items) => {
      const item = (Array.isArray(items) ? items : [items]).at(place);
      return Array.isArray(item) ? item : sequenceOf(item === undefined ? [] : [item]);
    };
  }
  const test = build(filter, locals);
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

type Search = (scope: Scope) => StepRange;

/** The steps of a list that pass the tests that `filters` begin with, and the filters that are left. */
function search(list: 'before' | 'after' | 'steps' | 'tools', filters: Node[], locals: Locals): [Search, Node[]] {
  const testCount = [...filters, undefined].findIndex((filter) => !filter || !isTest(filter));
  const tests = filters.slice(0, testCount);
  const index = new StepIndex(tests.flatMap(conjunctsOf), (node) => build(node, locals));
  return [(scope) => index.select(list, scope), filters.slice(testCount)];
}

/** Applies the filters that are left, without copying the range to take one step from it. */
function pick(filters: Node[], locals: Locals): (range: StepRange, scope: Scope) => unknown {
  const place = filters[0]?.type === 'number' ? Math.floor(filters[0].value as number) : undefined;
  const rest = filterChain(filters.slice(place === undefined ? 0 : 1), locals);
  return ({ steps, from, to }, scope) => {
    const at = place === undefined ? from : place + (place < 0 ? to : from);
    const end = place === undefined ? to : at + 1;
    const items = sequenceOf(at >= from && end <= to ? steps.slice(at, end) : []);
    scope.budget.spend(items.length >> 3);
    return rest ? rest(items, scope) : items;
  };
}

function side(node: Node, locals: Locals): Closure {
  const name = node.binding as 'before' | 'after';
  const filters = predicatesOf(node);
  const [find, rest] = search(name, filters, locals);
  const take = pick(rest, locals);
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
function traceList(nodes: Node[], locals: Locals): Closure | undefined {
  if (!isTraceList(nodes)) return undefined;
  const [find, rest] = search(nodes[1]?.value as 'steps' | 'tools', filtersOf(nodes[1] as Node), locals);
  const take = pick(rest, locals);
  return (_, scope) => take(find(scope), scope);
}

/** The size of `$before[…]`, `$after[…]` or `$trace.tools[…]`, without the list itself. */
function sizeOf(node: Node, locals: Locals): ((scope: Scope) => number) | undefined {
  const isSide = (node.binding === 'before' || node.binding === 'after') && isPlain({ ...node, predicate: undefined });
  const last = node.steps?.length === 2 && isPlain(node) && isTraceList(node.steps) ? node.steps[1] : undefined;
  const filters = filtersOf(last ?? node);
  if (!(isSide || last) || !filters.every(isTest)) return undefined;
  const [find] = search((last?.value ?? node.binding) as 'before', filters, locals);
  return (scope) => {
    const { from, to } = find(scope);
    if (isSide) scope.timeline.noteSide(node.binding as 'before' | 'after');
    return to - from;
  };
}

function call(node: Node, operands: Node[], locals: Locals): Closure {
  const name = calleeOf(node) ?? unsupported();
  const [first] = operands;
  const size =
    first && operands.length === 1 && filtersOf(first.steps?.[1] ?? first).length > 0 && sizeOf(first, locals);
  if (size && name === 'count') return (_, scope) => size(scope);
  if (size && name === 'exists') return (_, scope) => size(scope) > 0;
  if (size && name === 'none') return (_, scope) => size(scope) === 0;
  const helper = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
  const apply = helper ? undefined : (builtin(name, operands.length) ?? unsupported());
  const closures = operands.map((operand) => {
    const { type, value, predicate } = inline(operand);
    if (type !== 'regex' || predicate || !(helper || name === 'contains')) return build(operand, locals);
    const pattern = compilePattern((value as RegExp).source, (value as RegExp).flags);
    return () => pattern;
  });
  return (input, scope) => {
    const args = new Array(closures.length);
    for (let place = 0; place < args.length; place++) args[place] = (closures[place] as Closure)(input, scope);
    if (typeof args[0] === 'string') scope.budget.spendOn(args[0], false);
    const result = apply ? apply(args, input) : helper?.(scope.functions, ...args);
    scope.budget.spendOn(result, true);
    return typeof result === 'number' ? finite(result) : result;
  };
}

function negation(operand: Closure): Closure {
  return (input, scope) => {
    const value = operand(input, scope);
    return value === undefined ? undefined : -finite(value);
  };
}

function array(node: Node, locals: Locals): Closure {
  const nodes = node.expressions ?? [];
  const strings = node.consarray ? undefined : stringsOf({ type: 'unary', value: '[', expressions: nodes });
  if (strings) return () => strings;
  const items = nodes.map((item) => ({ closure: build(item, locals), isNested: item.value === '[' }));
  return (input, scope) => {
    let values: unknown[] = [];
    for (const { closure, isNested } of items) {
      const value = closure(input, scope);
      scope.budget.spendOn(value, false);
      if (Array.isArray(value) && !isNested) values = values.concat(value);
      else if (value !== undefined) values.push(value);
    }
    return node.consarray ? Object.defineProperty(values, 'cons', { value: true }) : values;
  };
}

function object(node: Node, locals: Locals): Closure {
  const pairs = node.lhs as [Node, Node][];
  const keys = pairs.map(([key]) => (key.type === 'string' && isPlain(key) ? (key.value as string) : unsupported()));
  if (new Set(keys).size < keys.length || keys.some((key) => key.startsWith('_jsonata_'))) unsupported();
  const values = pairs.map(([, value]) => build(value, locals));
  return (input, scope) => {
    if (Array.isArray(input)) giveUp();
    const result = Object.create(null);
    keys.forEach((key, place) => {
      const value = (values[place] as Closure)(input, scope);
      if (value !== undefined) result[key] = value;
    });
    return result;
  };
}

function block(node: Node, outer: Locals): Closure {
  const locals = new Map(outer);
  const lines = (node.expressions ?? []).map((line): Closure => {
    if (line.type !== 'bind' || !isPlain(line)) return build(line, locals);
    const closure = build(line.rhs as Node, locals);
    const cell = { value: undefined as unknown };
    locals.set((line.lhs as Node).value as string, cell);
    return (input, scope) => {
      cell.value = closure(input, scope);
      return cell.value;
    };
  });
  return (input, scope) => {
    let result: unknown;
    for (const line of lines) result = line(input, scope);
    return result;
  };
}
