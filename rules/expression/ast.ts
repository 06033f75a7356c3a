import { jsonata } from './jsonata.js';

const MAX_DEPTH = 300;

/** A filter or a position binding after a step. */
export interface Stage {
  type: 'filter' | 'index';
  expr?: Node;
  value?: string;
}

/** A node of the tree that `jsonata` parses; its own type leaves most of these keys out. */
export interface Node {
  type: string;
  value?: unknown;
  /** The offset just past the node's token. */
  position?: number;
  steps?: Node[];
  lhs?: Node | [Node, Node][];
  rhs?: Node;
  expression?: Node;
  expressions?: Node[];
  procedure?: Node;
  arguments?: Node[];
  body?: Node;
  condition?: Node;
  then?: Node;
  else?: Node;
  parts?: (string | { expression: Node })[];
  terms?: { expression: Node }[];
  pattern?: Node;
  update?: Node;
  delete?: Node;
  predicate?: Stage[];
  stages?: Stage[];
  group?: { lhs: [Node, Node][] };
  keepArray?: boolean;
  keepSingletonArray?: boolean;
  consarray?: boolean;
  tuple?: boolean;
  focus?: string;
  index?: string;
  /** On a variable: what it names. Unset for a function. */
  binding?: Binding;
}

/** `local` is bound inside the expression, by `:=` or as a parameter. */
export type Binding = 'trace' | 'step' | 'before' | 'after' | 'local' | Let;

export interface Let {
  name: string;
  ast: Node;
  /** What its bare field names are read from. */
  context: 'trace' | 'step';
  /** Whether its value can differ from step to step. */
  perStep: boolean;
  /** Whether it means nothing without a step. */
  needsStep: boolean;
}

export function parse(source: string): Node {
  const ast = jsonata(source).ast() as Node;
  // The parser copies the left side of `??` and `?:` through JSON, which empties its regexes.
  const regexes = descendants(ast).filter((node) => node.type === 'regex');
  for (const copy of regexes.filter((node) => !(node.value instanceof RegExp))) {
    copy.value = regexes.find((node) => node.position === copy.position && node.value instanceof RegExp)?.value;
  }
  return ast;
}

export function filtersOf({ predicate, stages }: Node): Node[] {
  return predicate || stages ? [...(predicate ?? []), ...(stages ?? [])].flatMap((stage) => stage.expr ?? []) : [];
}

/** The nodes that are evaluated on the same context as `node` itself. */
export function operandsOf(node: Node): Node[] {
  const parts = node.parts?.map((part) => (typeof part === 'string' ? undefined : part.expression));
  const lhs = Array.isArray(node.lhs) ? node.lhs.flat() : node.lhs;
  const { rhs, expression, expressions, procedure, body, condition } = node;
  return present(
    lhs,
    rhs,
    expression,
    expressions,
    procedure,
    node.arguments,
    body,
    condition,
    node.then,
    node.else,
    parts,
  );
}

/** The nodes that are evaluated on something that `node` gives. */
export function followersOf(node: Node): Node[] {
  const terms = node.terms?.map((term) => term.expression);
  return present(filtersOf(node), node.group?.lhs.flat(), terms, node.pattern, node.update, node.delete);
}

function present(...children: (Node | undefined | (Node | undefined)[])[]): Node[] {
  return ([] as (Node | undefined)[]).concat(...children).filter((child) => child !== undefined);
}

/** Throws a RangeError past the depth that the walks and closures over a tree can safely take. */
export function descendants(node: Node, found: Node[] = [], depth = 0): Node[] {
  if (depth > MAX_DEPTH) throw new RangeError('nested too deeply');
  found.push(node);
  for (const child of [...(node.steps ?? []), ...operandsOf(node), ...followersOf(node)])
    descendants(child, found, depth + 1);
  return found;
}

/** No filter, grouping or binding follows the node. */
export function isPlain(node: Node): boolean {
  return !(node.predicate || node.stages || node.group || node.keepArray || node.tuple || node.keepSingletonArray);
}

/** The node inside any brackets that do nothing. */
export function unwrap(node: Node): Node {
  const [only, second] = node.type === 'block' && isPlain(node) ? (node.expressions ?? []) : [];
  return only && !second && only.type !== 'bind' ? unwrap(only) : node;
}

/** The node that a `let` stands for, or the node itself. */
export function inline(node: Node): Node {
  const bare = unwrap(node);
  return typeof bare.binding === 'object' && isPlain(bare) ? inline(bare.binding.ast) : bare;
}

/** The two sides of `node`, if it is one of these binary operators. */
export function sidesOf(node: Node, ...operators: string[]): [Node, Node] | undefined {
  if (node.type !== 'binary' || !operators.includes(node.value as string) || !isPlain(node)) return undefined;
  return [node.lhs as Node, node.rhs as Node];
}

export const COMPARISONS = ['<', '<=', '>', '>='];

export function conjunctsOf(node: Node): Node[] {
  return sidesOf(unwrap(node), 'and')?.flatMap(conjunctsOf) ?? [node];
}

/** The name of the built-in or helper function that `node` calls. */
export function calleeOf(node: Node): string | undefined {
  const { procedure } = node;
  const isNamed = node.type === 'function' && procedure?.type === 'variable' && !procedure.binding;
  return isNamed && isPlain(procedure) ? (procedure.value as string) : undefined;
}

/** `a.b.c`, if the node is a path of bare names. */
export function namesOf(node: Node): string[] | undefined {
  const isNames = isPlain(node) && node.steps?.every((step) => step.type === 'name' && isPlain(step));
  return isNames ? node.steps?.map((step) => step.value as string) : undefined;
}

/** The strings of `'a'` or `['a', 'b']`, written in place or in a `let`. */
export function stringsOf(node: Node): string[] | undefined {
  const value = inline(node);
  const items = value.type === 'unary' && value.value === '[' && isPlain(value) ? (value.expressions ?? []) : [value];
  return items.every((item) => item.type === 'string' && isPlain(item))
    ? items.map((item) => item.value as string)
    : undefined;
}

const TESTS = new Set(['exists', 'not', 'boolean', 'contains', 'none', 'matches', 'same']);

/** Whether the node gives true, false or nothing. A filter that gives a number picks by position instead. */
export function isTest(node: Node): boolean {
  const bare = unwrap(node);
  if (sidesOf(bare, 'and', 'or', '=', '!=', 'in', ...COMPARISONS)) return true;
  return isPlain(bare) && TESTS.has(calleeOf(bare) ?? '');
}

/** Whether the value can depend on which step is being checked, or on a variable bound around the node. */
export function usesStep(node: Node): boolean {
  return descendants(node).some(({ type, value, binding }) => {
    if (typeof binding === 'object') return binding.perStep;
    return binding ? binding !== 'trace' : type === 'variable' && value === '$';
  });
}
