import {
  COMPARISONS,
  calleeOf,
  filtersOf,
  followersOf,
  isPlain,
  isTest,
  type Node,
  operandsOf,
  sidesOf,
  unwrap,
} from './ast.js';
import type { References } from './references.js';

/**
 * Which answers stand however many steps are still missing. `$count(tools) <= 5` is false for good once six calls are
 * seen, while its being true is a conclusion from absence.
 */
export interface Trend {
  trueStands: boolean;
  falseStands: boolean;
}

const FIXED: Trend = { trueStands: true, falseStands: true };
const RISING: Trend = { trueStands: true, falseStands: false };
const FALLING: Trend = { trueStands: false, falseStands: true };
const UNSETTLED: Trend = { trueStands: false, falseStands: false };

/** These only rise while a run goes on. */
const TOTALS = ['tokens', 'cost', 'durationMs'];

/** `fields` must cover the expression and the `let`s that it uses. */
export function trendOf(ast: Node, fields: References['fields']): Trend {
  const isList = ({ name, owner }: References['fields'][number]): boolean =>
    owner.kind === 'trace' && ['steps', 'tools', 'history', 'models', ...TOTALS].includes(name);
  const lists = new Set(fields.filter(isList).map(({ node }) => node));
  const owned = new Set(fields.filter(({ owner }) => owner.kind === 'trace').map(({ node }) => node));

  const fixed = new Map<Node, boolean>();

  /** Whether no list of steps can be reached from the node. */
  function isFixed(node: Node): boolean {
    if (!fixed.has(node))
      fixed.set(
        node,
        !reachesList(node) && [...ownSteps(node), ...operandsOf(node), ...followersOf(node)].every(isFixed),
      );
    return fixed.get(node) as boolean;
  }

  function reachesList(node: Node): boolean {
    if (typeof node.binding === 'object') return !isFixed(node.binding.ast);
    if (node.binding) return node.binding !== 'step' && node.binding !== 'local';
    return lists.has(node) || readsWholeContext(node);
  }

  /** The steps of a path, less a `$trace` that is narrowed at once, and a `**` that stays inside a named field. */
  function ownSteps({ steps = [] }: Node): Node[] {
    return steps.filter((step, place) => {
      if (!isPlain(step)) return true;
      if (step.type === 'variable' && typeof step.binding !== 'object' && owned.has(steps[place + 1] as Node))
        return false;
      return !(readsWholeContext(step) && steps[place - 1]?.type === 'name');
    });
  }

  /** Whether more steps can only add items. */
  function grows(wrapped: Node): boolean {
    const node = unwrap(wrapped);
    if (isFixed(node)) return true;
    const keepsMore = (filter: Node): boolean => (isTest(filter) && truth(filter).trueStands) || isFieldTest(filter);
    if (node.group || node.tuple || !filtersOf(node).every(keepsMore)) return false;
    if (node.binding === 'before' || node.binding === 'after' || lists.has(node)) return true;
    if (typeof node.binding === 'object') return grows(node.binding.ast);
    if (node.steps) return node.steps.every((step) => (step.binding === 'trace' ? isPlain(step) : grows(step)));
    if (node.type === 'name' || node.type === 'descendant' || node.type === 'wildcard') return true;
    if (node.type === 'unary' && node.value === '[') return (node.expressions ?? []).every(grows);
    return ['distinct', 'append'].includes(calleeOf(node) ?? '') && (node.arguments ?? []).every(grows);
  }

  /** `tools[error]`: a field that is never a number, and so never picks by position. */
  function isFieldTest({ steps }: Node): boolean {
    return steps?.length === 1 && ['error', 'text', 'gaps'].includes(steps[0]?.value as string);
  }

  function counts(wrapped: Node): boolean {
    const node = unwrap(wrapped);
    if (!isPlain(node)) return false;
    if (typeof node.binding === 'object') return counts(node.binding.ast);
    const total = node.steps?.find((step) => step.binding !== 'trace');
    if (total && lists.has(total) && TOTALS.includes(total.value as string)) return node.steps?.every(isPlain) === true;
    const terms = sidesOf(node, '+');
    if (terms) return terms.every((term) => counts(term) || isFixed(term));
    return ['count', 'max'].includes(calleeOf(node) ?? '') && (node.arguments ?? []).every(grows);
  }

  function truth(wrapped: Node): Trend {
    const node = unwrap(wrapped);
    if (isFixed(node)) return FIXED;
    if (typeof node.binding === 'object' && isPlain(node)) return truth(node.binding.ast);
    const joined = sidesOf(node, 'and', 'or');
    if (joined) return joined.map(truth).reduce(both);
    const compared = sidesOf(node, '=', '!=', 'in', ...COMPARISONS);
    if (compared) return comparison(node.value as string, ...compared);
    if (node.condition && node.then && isPlain(node) && isFixed(node.condition)) {
      return both(truth(node.then), node.else ? truth(node.else) : FIXED);
    }
    const [argument] = node.arguments ?? [];
    const callee = isPlain(node) && argument ? calleeOf(node) : undefined;
    if (argument && (callee === 'not' || callee === 'boolean')) {
      const { trueStands, falseStands } = truth(argument);
      return callee === 'not' ? { trueStands: falseStands, falseStands: trueStands } : { trueStands, falseStands };
    }
    if (argument && (callee === 'exists' || callee === 'none') && grows(argument)) {
      return callee === 'exists' ? RISING : FALLING;
    }
    return grows(node) ? RISING : UNSETTLED;
  }

  function comparison(operator: string, left: Node, right: Node): Trend {
    if (operator === 'in') return isFixed(left) && grows(right) ? RISING : UNSETTLED;
    const isLeft = counts(left) && isFixed(right);
    if (!isLeft && !(counts(right) && isFixed(left))) return UNSETTLED;
    if (COMPARISONS.includes(operator)) return operator.startsWith('>') === isLeft ? RISING : FALLING;
    const [count, bound] = isLeft ? [left, right] : [right, left];
    if (bound.value !== 0 || calleeOf(count) !== 'count') return UNSETTLED;
    return operator === '=' ? FALLING : RISING;
  }

  return truth(ast);
}

function both(a: Trend, b: Trend): Trend {
  return { trueStands: a.trueStands && b.trueStands, falseStands: a.falseStands && b.falseStands };
}

function readsWholeContext(node: Node): boolean {
  if (node.type === 'variable') return node.value === '' || node.value === '$';
  const callee = calleeOf(node);
  if (callee === undefined) return node.type === 'descendant' || node.type === 'wildcard';
  // These take the context when their first argument is left out.
  return node.arguments?.length === { string: 0, spread: 0, clone: 0, lookup: 1, sift: 1, each: 1 }[callee];
}
