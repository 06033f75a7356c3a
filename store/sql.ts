/** SQL text in which every value has been escaped. Only `sql`, `raw` and `join` make one. */
export class Sql {
  constructor(readonly text: string) {}
}

export type SqlValue = Sql | string | number | boolean | readonly SqlValue[];

/**
 * Values are written into the text. Query parameters would be the usual way, but embedded ClickHouse runs all queries
 * that have them through one process-wide queue, where a slow page would hold up grading.
 */
export function sql(parts: TemplateStringsArray, ...values: SqlValue[]): Sql {
  return new Sql(parts.reduce((text, part, index) => text + literal(values[index - 1] as SqlValue) + part));
}

/** For names and fragments that the product wrote, never for users' text. */
export function raw(text: string): Sql {
  return new Sql(text);
}

export function join(parts: Sql[], separator: string): Sql {
  return new Sql(parts.map((part) => part.text).join(separator));
}

/** All the conditions that are given; true when there is none. */
export function allOf(conditions: (Sql | false | undefined)[]): Sql {
  const given = conditions.filter((condition) => condition instanceof Sql);
  return given.length === 0
    ? raw('1')
    : join(
        given.map((condition) => sql`(${condition})`),
        ' AND ',
      );
}

function literal(value: SqlValue): string {
  if (value instanceof Sql) return value.text;
  if (typeof value === 'string') return `'${value.toWellFormed().replace(/[^ -&(-[\]-\uffff]/g, escapeByte)}'`;
  if (typeof value === 'object') return `[${value.map(literal).join(',')}]`;
  if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError(`${value} has no place in SQL.`);
  // A bare negative number after a minus sign would start a comment.
  return typeof value === 'number' && value < 0 ? `(${value})` : String(value);
}

// Quotes, backslashes and control characters: all are below 0x80, so each is one byte.
function escapeByte(character: string): string {
  return `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
}
