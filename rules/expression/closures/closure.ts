import type { Node } from '../ast.js';
import type { Scope } from '../scope.js';

/** Gives what the library would give, or throws, in which case the library has the last word. */
export type Closure = (input: unknown, scope: Scope) => unknown;

/** Compiles a node's child. */
export type Build = (node: Node) => Closure;

export const UNSUPPORTED = Symbol('unsupported');

/** Leaves the whole expression to the library. */
export function unsupported(): never {
  throw UNSUPPORTED;
}
