import { inline, isPlain, type Node, stringsOf } from '../ast.js';
import { textOf } from '../builtins.js';
import { finite, giveUp, isEqual, isTruthy } from '../values.js';
import type { Closure } from './closure.js';

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};

const ORDER: Record<string, (a: number, b: number) => boolean> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

/** The closure of a binary operator, from those of its two sides. */
export function binary(node: Node, left: Closure, right: Closure): Closure | undefined {
  const operator = node.value as string;
  switch (operator) {
    case 'and':
      return (input, scope) => isTruthy(left(input, scope)) && isTruthy(right(input, scope));
    case 'or':
      return (input, scope) => isTruthy(left(input, scope)) || isTruthy(right(input, scope));
    case '=':
    case '!=':
      return equality(left, right, inline(node.rhs as Node), operator === '=');
    case 'in':
      return membership(left, right, stringsOf(node.rhs as Node));
    case '&':
      return (input, scope) => {
        const [a, b] = [left(input, scope), right(input, scope)];
        const text = textOf(a) + textOf(b);
        scope.budget.spendOn(text, true);
        return text;
      };
  }
  const calculate = ARITHMETIC[operator];
  if (calculate) return arithmetic(left, right, calculate);
  const compare = ORDER[operator];
  return compare && comparison(left, right, compare);
}

function equality(left: Closure, right: Closure, rightNode: Node, wanted: boolean): Closure {
  if (rightNode.type === 'string' && isPlain(rightNode) && wanted) {
    const text = rightNode.value;
    return (input, scope) => left(input, scope) === text;
  }
  return (input, scope) => {
    const a = left(input, scope);
    const b = right(input, scope);
    return a !== undefined && b !== undefined && isEqual(a, b, scope.budget) === wanted;
  };
}

function membership(left: Closure, right: Closure, strings: string[] | undefined): Closure {
  if (strings) {
    const set = new Set<unknown>(strings);
    return (input, scope) => set.has(left(input, scope));
  }
  return (input, scope) => {
    const item = left(input, scope);
    const list = right(input, scope);
    if (!Array.isArray(list)) return item !== undefined && item === list;
    scope.budget.spend(list.length >> 3);
    return item !== undefined && list.includes(item);
  };
}

function arithmetic(left: Closure, right: Closure, calculate: (a: number, b: number) => number): Closure {
  return (input, scope) => {
    const a = left(input, scope);
    const b = right(input, scope);
    const result = calculate(finite(a === undefined ? 1 : a), finite(b === undefined ? 1 : b));
    return a === undefined || b === undefined ? undefined : finite(result);
  };
}

function comparison(left: Closure, right: Closure, compare: (a: number, b: number) => boolean): Closure {
  const isOrdered = (value: unknown): boolean => typeof value === 'number' || typeof value === 'string';
  return (input, scope) => {
    const a = left(input, scope);
    const b = right(input, scope);
    if (typeof a === typeof b && isOrdered(a)) return compare(a as number, b as number);
    const isOneAbsent = a === undefined ? b === undefined || isOrdered(b) : b === undefined && isOrdered(a);
    return isOneAbsent ? undefined : giveUp();
  };
}
