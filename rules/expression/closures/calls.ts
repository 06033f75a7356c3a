import { FUNCTIONS, type RuleFunction } from '../../functions/index.js';
import { calleeOf, inline, type Node } from '../ast.js';
import { builtin } from '../builtins.js';
import { compilePattern } from '../pattern.js';
import type { Scope } from '../scope.js';
import { collapse, finite } from '../values.js';
import { type Build, type Closure, unsupported } from './closure.js';
import { sizeOf } from './step-lists.js';

export function call(node: Node, operands: Node[], build: Build): Closure {
  const name = calleeOf(node) ?? unsupported();
  const size = operands.length === 1 ? sizeOf(operands[0] as Node, build) : undefined;
  if (size && name === 'count') return (_, scope) => size(scope);
  if (size && name === 'exists') return (_, scope) => size(scope) > 0;
  if (size && name === 'none') return (_, scope) => size(scope) === 0;
  const helper = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
  const argument: Build = (operand) => {
    const { type, value, predicate } = inline(operand);
    if (type !== 'regex' || predicate || !(helper || name === 'contains')) return build(operand);
    const pattern = compilePattern((value as RegExp).source, (value as RegExp).flags);
    return () => pattern;
  };
  if (helper) return callHelper(helper, operands.map(argument));
  const apply = builtin(name, operands.length) ?? unsupported();
  const closures = operands.map(argument);
  const [only, second] = closures;
  if (only && !second) return (input, scope) => settle(apply([charged(only(input, scope), scope)], input), scope);
  return (input, scope) =>
    settle(
      apply(
        closures.map((closure) => charged(closure(input, scope), scope)),
        input,
      ),
      scope,
    );
}

function callHelper(helper: RuleFunction, closures: Closure[]): Closure {
  const [only, second] = closures;
  if (!only) return (_, scope) => settle(helper(scope.functions), scope);
  if (!second) return (input, scope) => settle(helper(scope.functions, charged(only(input, scope), scope)), scope);
  if (closures.length === 2) {
    return (input, scope) =>
      settle(helper(scope.functions, charged(only(input, scope), scope), charged(second(input, scope), scope)), scope);
  }
  return (input, scope) =>
    settle(helper(scope.functions, ...closures.map((closure) => charged(closure(input, scope), scope))), scope);
}

function charged(argument: unknown, scope: Scope): unknown {
  if (typeof argument === 'string') scope.budget.spendOn(argument, false);
  return argument;
}

function settle(result: unknown, scope: Scope): unknown {
  if (typeof result === 'boolean' || result === undefined) return result;
  if (typeof result === 'number') return finite(result);
  scope.budget.spendOn(result, true);
  return collapse(result);
}
