import { type Effect, isObject, type Step } from '../../trace/index.js';
import { isSql, sqlEffect } from '../functions/sql.js';

const WRITING_METHOD = /^(?:post|put|patch|delete)$/i;
const MUTATION = /(?:^|\})\s*mutation\b\s*(?:\w+\s*)?[({@]/;
const COMMENT = /#.*/g;

/**
 * Corrects an effect that rests on a tool's name by what the call was given: an HTTP method, SQL or GraphQL.
 * `isListed` is for the catalogue's tools, whose `query` is known to be a search.
 */
export function effectByArguments(named: Effect, { args }: Step, isListed: boolean): Effect {
  if (named === 'write' || !isObject(args)) return named;
  const { method, sql } = args;
  if (typeof method === 'string' && WRITING_METHOD.test(method)) return 'write';
  const text = sql ?? args.statement ?? args.query;
  if (typeof text !== 'string' || (isListed && named === 'read')) return named;
  if (text.includes('mutation') && MUTATION.test(text.replace(COMMENT, ''))) return 'write';
  const effect = text === sql || isSql(text) ? sqlEffect(text) : 'read';
  return effect === 'read' ? named : effect;
}

/** Whether a call was given an HTTP method or SQL, so that another call of its tool may have another effect. */
export function isToldWhatToDo({ args }: Pick<Step, 'args'>): boolean {
  if (!isObject(args)) return false;
  const text = args.statement ?? args.query;
  return typeof args.method === 'string' || typeof args.sql === 'string' || (typeof text === 'string' && isSql(text));
}
