import { isPlain, type Let, type Node, stringsOf } from '../ast.js';
import { collapse, collectDescendants, finite, giveUp, isTruthy, lookup, sequenceOf } from '../values.js';
import { call } from './calls.js';
import { type Build, type Closure, UNSUPPORTED, unsupported } from './closure.js';
import { filterChain, predicatesOf } from './filters.js';
import { binary } from './operators.js';
import { path } from './paths.js';
import { side } from './step-lists.js';

export type { Closure };

/** Nothing compiled can recurse or wait, so one cell for each `:=` is enough. */
type Locals = ReadonlyMap<string, { value: unknown }>;

const SELF_COLLAPSING = new Set(['binary', 'string', 'number', 'value', 'path', 'function', 'block', 'condition']);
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

function build(node: Node, locals: Locals): Closure {
  if (node.group || node.tuple) unsupported();
  const isSide = node.binding === 'before' || node.binding === 'after';
  const child: Build = (operand) => build(operand, locals);
  const core = isSide ? side(node, child) : buildCore(node, locals);
  const filter = isSide ? undefined : filterChain(predicatesOf(node), child);
  const { keepArray } = node;
  if (filter) return (input, scope) => collapse(filter(core(input, scope), scope), keepArray);
  const isCollapsed = !keepArray && (SELF_COLLAPSING.has(node.type) || (node.binding !== undefined && !isSide));
  return isCollapsed ? core : (input, scope) => collapse(core(input, scope), keepArray);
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
      return path(node, child);
    case 'variable':
      return variable(node, locals);
    case 'descendant':
      return (input, scope) => {
        const found = input === undefined ? [] : collectDescendants(input, []);
        scope.budget.spend(found.length);
        return found.length === 1 ? found[0] : sequenceOf(found);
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
      return call(node, node.arguments ?? [], child);
    case 'apply': {
      const callee = node.rhs as Node;
      return isPlain(callee) ? call(callee, [node.lhs as Node, ...(callee.arguments ?? [])], child) : unsupported();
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
  const { ast } = binding;
  const closure = compile(ast) ?? unsupported();
  if (stringsOf(ast) || (isPlain(ast) && (ast.type === 'number' || ast.type === 'value'))) return closure;
  return (_, scope) => {
    const owner = scope.ownerOf(binding);
    return owner.remember(closure, () => closure(owner.contextOf(binding), owner));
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
