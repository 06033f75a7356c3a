import { andThen, type Eventually } from './expression/eventually.js';
import { Doubt, type Expression } from './expression/expression.js';
import type { Scope } from './expression/scope.js';

/** Text, and the expressions between it. */
export type Message = (string | Expression | undefined)[];

const MAX_VALUE_LENGTH = 200;

export function parseMessage(text: string, parse: (source: string, offset: number) => Expression | undefined): Message {
  let offset = 0;
  return text.split(/\{\{(.*?)\}\}(?!\})/s).map((part, place) => {
    const start = offset;
    offset += part.length + 2;
    return place % 2 === 0 ? part : parse(part, start);
  });
}

/** A finding stands whatever its message can or cannot read. */
export function renderMessage(message: Message, context: unknown, scope: Scope): Eventually<string> {
  const text = message.reduce<Eventually<string>>(
    (sofar, part) =>
      andThen(sofar, (before) =>
        typeof part === 'string' ? before + part : andThen(part?.read(context, scope), (value) => before + show(value)),
      ),
    '',
  );
  return andThen(text, (whole) => whole.trim());
}

function show(value: unknown): string {
  if (value instanceof Doubt) return '(unreadable)';
  if (typeof value === 'string') return clip(value);
  return value === undefined ? '(nothing)' : describeValue(value);
}

/** A value as JSON, cut to a length that suits a message. */
export function describeValue(value: unknown): string {
  if (value === undefined) return 'nothing';
  let left = MAX_VALUE_LENGTH;
  const text = JSON.stringify(value, (key, inner) => {
    if (left-- < 0) return undefined;
    if (typeof inner === 'function' || inner?._jsonata_lambda || inner?._jsonata_function) return 'a function';
    if (Array.isArray(inner) || typeof inner === 'string') return inner.slice(0, MAX_VALUE_LENGTH);
    return typeof inner === 'number' && key === '' && !Number.isInteger(inner) ? Number(inner.toPrecision(15)) : inner;
  });
  return clip(text);
}

function clip(text: string): string {
  return text.length > MAX_VALUE_LENGTH
    ? `${text.slice(0, MAX_VALUE_LENGTH - 1).replace(/[\ud800-\udbff]$/, '')}…`
    : text;
}
