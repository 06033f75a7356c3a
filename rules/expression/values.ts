import type { Budget } from './budget.js';

/** An array with the marks that `jsonata` puts on the ones that it makes. */
export type Sequence = unknown[] & { sequence?: boolean; keepSingleton?: boolean; cons?: boolean };

const IRREGULAR = Symbol('irregular');

/** Hands the expression to the library, so that every error, and every rare case, is the library's own. */
export function giveUp(): never {
  throw IRREGULAR;
}

export function sequenceOf(items: unknown[] = []): Sequence {
  (items as Sequence).sequence = true;
  return items;
}

/** A sequence of none is nothing, and a sequence of one is its item. */
export function collapse(value: unknown, keepArray = false): unknown {
  if (!Array.isArray(value) || (value as Sequence).sequence !== true) return value;
  if (keepArray) (value as Sequence).keepSingleton = true;
  if (value.length === 0) return undefined;
  return value.length === 1 && !(value as Sequence).keepSingleton ? value[0] : value;
}

export function finite(value: unknown): number {
  return Number.isFinite(value) ? (value as number) : giveUp();
}

/** `$boolean`, with nothing read as false. */
export function isTruthy(value: unknown): boolean {
  if (typeof value === 'boolean') return value;
  if (typeof value !== 'object' || value === null) return typeof value !== 'function' && Boolean(value);
  return Array.isArray(value) ? value.some(isTruthy) : Object.keys(value).length > 0;
}

export function lookup(input: unknown, key: string): unknown {
  if (typeof input !== 'object' || input === null) return undefined;
  if (!Array.isArray(input)) return Object.hasOwn(input, key) ? (input as Record<string, unknown>)[key] : undefined;
  const found = sequenceOf();
  for (const item of input) {
    const value = lookup(item, key);
    if (Array.isArray(value)) for (const inner of value) found.push(inner);
    else if (value !== undefined) found.push(value);
  }
  return found;
}

export function collectDescendants(input: unknown, found: unknown[]): unknown[] {
  if (!Array.isArray(input)) found.push(input);
  if (typeof input !== 'object' || input === null) return found;
  for (const inner of Array.isArray(input) ? input : Object.values(input)) collectDescendants(inner, found);
  return found;
}

export function isEqual(left: unknown, right: unknown, budget: Budget): boolean {
  if (left === right) return true;
  if (typeof left !== 'object' || typeof right !== 'object' || left === null || right === null) return false;
  budget.spend(1);
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, place) => isEqual(item, right[place], budget));
  }
  const keys = Object.getOwnPropertyNames(left).sort();
  if (keys.length !== Object.getOwnPropertyNames(right).length) return false;
  if (!keys.every((key) => Object.hasOwn(right, key))) return false;
  return keys.every((key) => isEqual(Reflect.get(left, key), Reflect.get(right, key), budget));
}
