import { isObject, type Json, type Step } from '../../trace/index.js';
import { descendants } from '../expression/ast.js';
import type { Expression } from '../expression/expression.js';
import { cached } from '../functions/scope.js';
import { openResult } from './envelopes.js';

/** Stands for the value of a `failed` that found none of the fields that it reads, and so says nothing. */
export const UNDECIDED = Symbol('undecided');

/** The fields of the result that an expression reads, each as a list of keys. An empty list is the whole result. */
const fieldsOf = cached(({ ast }: Expression): string[][] =>
  descendants(ast).flatMap(({ steps = [] }) => {
    const path = steps[0]?.binding === 'step' ? steps.slice(1) : steps;
    const end = path.findIndex(({ type }) => type !== 'name');
    const [first, ...keys] = path.slice(0, end < 0 ? undefined : end).map(({ value }) => String(value));
    return first === 'result' ? [keys] : [];
  }),
);

function has(value: Json | undefined, [key, ...rest]: string[]): boolean {
  if (key === undefined) return true;
  if (Array.isArray(value)) return value.some((item) => has(item, [key, ...rest]));
  return isObject(value) && Object.hasOwn(value, key) && has(value[key], rest);
}

/** The call as `failed` is to see it: its result is opened as far as it still has a field that the expression reads. */
export function openFor(failed: Expression, call: Step): { call: Step; hasFields: boolean } {
  const fields = fieldsOf(failed);
  if (fields.length === 0 || call.status !== 'ok' || call.gaps?.includes('result')) return { call, hasFields: true };
  const { payload, envelopes } = openResult(call.result);
  const layers = [...envelopes, payload];
  const at = layers.findLastIndex((layer) => fields.some((keys) => has(layer, keys)));
  const result = layers.at(at);
  if (result === call.result) return { call, hasFields: at >= 0 };
  // The getters that note a read of missing evidence have to stay getters.
  const properties = { ...Object.getOwnPropertyDescriptors(call), result: { value: result, enumerable: true } };
  return { call: Object.defineProperties({}, properties) as Step, hasFields: at >= 0 };
}
