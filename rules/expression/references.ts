import { type Binding, calleeOf, filtersOf, followersOf, type Node, operandsOf } from './ast.js';

/** What is known of a value before any trace is seen. */
export interface Shape {
  kind: 'trace' | 'step' | 'tokens' | 'approval' | 'models' | 'data' | 'other';
  /** For `data`: the way to it from its step or trace, such as `args.order.id`. */
  path?: string[];
  /** Set on the very value that the expression is evaluated on. */
  isContext?: boolean;
}

export const FIELDS = {
  trace:
    `id conversationId version agent service environment user start durationMs input output outcome error steps tools
    tokens models usage cost scores attributes gaps system toolDefinitions history historyIncomplete resumes unfinished
    hints`.split(/\s+/),
  step: `index kind spanId agent text tool callId args result status error durationMs round gaps effect subject untrusted
    ends approval gated annotations recordedStatus`.split(/\s+/),
  approval: ['approved', 'by'],
  models: ['model', 'provider', 'calls', 'input', 'cached', 'output', 'cost'],
  tokens: ['input', 'output'],
};

export const OTHER: Shape = { kind: 'other' };
const STEP: Shape = { kind: 'step' };
const DATA_FIELDS = ['args', 'result', 'outcome', 'attributes', 'scores'];

export interface References {
  shape: Shape;
  /** Each name in a path, with what it is read from. */
  fields: { node: Node; name: string; owner: Shape }[];
  /** Variables that nothing binds: functions, or mistakes. */
  free: Node[];
}

/** Says what a variable from outside the expression names. */
export type Resolver = (name: string) => { binding: Binding; shape: Shape } | undefined;

type Locals = Map<string, Shape>;

/** Finds what each name and variable refers to, and writes each variable's `binding` on its node. */
export function resolveReferences(ast: Node, context: Shape, resolve: Resolver): References {
  const fields: References['fields'] = [];
  const free: Node[] = [];
  const boundSomewhere = new Set<string>();

  function bind(locals: Locals, name: string | undefined, shape: Shape): void {
    if (name === undefined) return;
    locals.set(name, shape);
    boundSomewhere.add(name);
  }

  function visit(node: Node, input: Shape, outer: Locals): Shape {
    const locals = node.type === 'block' || node.type === 'path' || node.type === 'lambda' ? new Map(outer) : outer;
    const found = visitCore(node, input, locals);
    bind(locals, node.focus, found);
    for (const name of [node.index, ...(node.stages ?? []).map((stage) => stage.value)]) bind(locals, name, OTHER);
    const shape = node.focus ? input : found;
    const filters = filtersOf(node);
    for (const follower of followersOf(node)) {
      visit(follower, filters.includes(follower) && node.focus ? OTHER : shape, locals);
    }
    return node.group ? OTHER : shape;
  }

  function visitCore(node: Node, input: Shape, locals: Locals): Shape {
    const name = node.value as string;
    switch (node.type) {
      case 'name':
        fields.push({ node, name, owner: input });
        return shapeOfField(input, name);
      case 'variable':
        return name === '' ? input : name === '$' ? context : visitVariable(node, name, locals);
      case 'path':
        return (node.steps ?? []).reduce((shape, step) => visit(step, shape, locals), input);
      case 'sort':
        return input;
      case 'bind': {
        const shape = visit(node.rhs as Node, input, locals);
        bind(locals, (node.lhs as Node).value as string, shape);
        return shape;
      }
      case 'lambda':
        for (const parameter of node.arguments ?? []) bind(locals, parameter.value as string, OTHER);
        visit(node.body as Node, input, locals);
        return OTHER;
      default: {
        const last = operandsOf(node)
          .map((operand) => visit(operand, input, locals))
          .at(-1);
        const passesOn = node.type === 'block' || ['reverse', 'distinct'].includes(calleeOf(node) ?? '');
        return (passesOn && last) || OTHER;
      }
    }
  }

  function visitVariable(node: Node, name: string, locals: Locals): Shape {
    const local = locals.get(name);
    const found = local ? { binding: 'local' as const, shape: local } : resolve(name);
    node.binding = found?.binding;
    if (!found) free.push(node);
    return found?.shape ?? OTHER;
  }

  const shape = visit(ast, context, new Map());
  // A function may call itself, or one that is bound after it.
  for (const node of free) if (boundSomewhere.has(node.value as string)) node.binding = 'local';
  return { shape: { ...shape, isContext: false }, fields, free: free.filter((node) => !node.binding) };
}

export function shapeOfField(owner: Shape, name: string): Shape {
  if (owner.kind === 'data') return { kind: 'data', path: [...(owner.path ?? []), name] };
  if (owner.kind !== 'trace' && owner.kind !== 'step') return OTHER;
  if (DATA_FIELDS.includes(name)) return { kind: 'data', path: [name] };
  if (name === 'tokens' || name === 'approval' || name === 'models') return { kind: name };
  return name === 'steps' || name === 'tools' || name === 'history' ? STEP : OTHER;
}
