import { createRequire } from 'node:module';
import type { Ajv, ValidateFunction } from 'ajv';
import { parse } from 'yaml';
import { isDeeperThan, isObject, MAX_JSON_DEPTH, parseJson } from '../../trace/index.js';
import { compilePattern } from '../expression/pattern.js';
import type { FunctionScope } from './scope.js';

const require = createRequire(import.meta.url);
const MOST_OPENINGS = 32;
const MOST_SCHEMAS = 200;
const LONGEST_YAML = 100_000;

/** The text's parts between lines of three backticks: prose at even places, code at odd ones. */
function fenced(text: string): string[] {
  return text.split('```');
}

function codeBlocks(text: string): string[] {
  return fenced(text).flatMap((part, place) => (place % 2 ? [part.replace(/^[\w-]*[ \r]*\n/, '')] : []));
}

/** `$prose(text)`: the text without its fenced code. */
export function prose(value: unknown): unknown {
  if (typeof value !== 'string' || !value.includes('```')) return value;
  return fenced(value)
    .filter((_, place) => place % 2 === 0)
    .join('\n');
}

function firstParsed(candidates: Iterable<string>, read: (text: string) => unknown): unknown {
  for (const candidate of candidates) {
    try {
      const value = read(candidate);
      if (value !== undefined && !isDeeperThan(value as never, MAX_JSON_DEPTH)) return value;
    } catch {
      // The next candidate may parse.
    }
  }
  return undefined;
}

/** The outermost stretches of the text from a bracket to its partner. */
function bracketed(text: string): string[] {
  const stretches: string[] = [];
  const opening = /[{[]/g;
  for (let tries = 0; tries < MOST_OPENINGS && opening.test(text); tries++) {
    const start = opening.lastIndex - 1;
    const end = closingOf(text, start);
    if (end === undefined) continue;
    stretches.push(text.slice(start, end));
    opening.lastIndex = end;
  }
  // The longest is the payload; a short one may be a footnote such as [1].
  return stretches.sort((a, b) => b.length - a.length);
}

function closingOf(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (quoted && char === '\\') at++;
    else if (char === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (char === '{' || char === '[') depth++;
    else if ((char === '}' || char === ']') && --depth === 0) return at + 1;
  }
  return undefined;
}

/** `$json(text)`: the JSON that the text is, or has in a code block or among its words. */
export function json(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  return firstParsed([value.trim(), ...codeBlocks(value).slice(0, MOST_OPENINGS), ...bracketed(value)], parseJson);
}

function readYaml(text: string): unknown {
  const exactIntegers = (_: unknown, value: unknown): unknown =>
    typeof value !== 'bigint' ? value : Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  // The check for repeated keys is quadratic, and so is quoting a long line in each of its errors.
  const options = { intAsBigInt: true, logLevel: 'error', uniqueKeys: false, prettyErrors: false } as const;
  const value: unknown = parse(text, exactIntegers, options);
  // Any sentence is a YAML scalar, so only a map or a list counts.
  return typeof value === 'object' && value !== null ? value : undefined;
}

/** `$yaml(text)`: the YAML map or list that the text has in a code block, or is. */
export function yaml(scope: FunctionScope, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (value.length > LONGEST_YAML) return scope.unknown(`$yaml reads at most ${LONGEST_YAML} characters`);
  return firstParsed([...codeBlocks(value).slice(0, MOST_OPENINGS), value], readYaml);
}

const validators = new Map<string, ValidateFunction | Error>();

function compileSchema(schema: Record<string, unknown>): ValidateFunction | Error {
  const isDraft7 = /draft-0\d/.test(String(schema.$schema));
  const Validator: typeof Ajv = require(isDraft7 ? 'ajv' : 'ajv/dist/2020.js').default;
  // A schema can come from a trace, so its patterns run on the linear engine. Ajv tells patterns apart by their text.
  const regExp = (source: string): { test(text: string): boolean; toString(): string } => {
    const pattern = compilePattern(source, '');
    return { test: (text) => pattern.test(text), toString: () => source };
  };
  try {
    return new Validator({
      allErrors: true,
      strict: false,
      logger: false,
      meta: false,
      validateSchema: false,
      ownProperties: true,
      code: { regExp: Object.assign(regExp, { code: 'compilePattern' }) },
    }).compile(schema);
  } catch (error) {
    return error as Error;
  }
}

/** `$schemaErrors(value, schema)`: how the value departs from a JSON Schema. A broken schema makes the check unknown. */
export function schemaErrors(scope: FunctionScope, value: unknown, given: unknown): string[] {
  const schema = yaml(scope, given);
  if (!isObject(schema)) {
    scope.unknown('there is no schema to check against');
    return [];
  }
  const key = JSON.stringify(schema);
  const validate = validators.get(key) ?? compileSchema({ ...schema, $async: false });
  if (validators.size >= MOST_SCHEMAS) validators.clear();
  validators.set(key, validate);
  if (validate instanceof Error) {
    scope.unknown(`the schema is not valid: ${validate.message}`);
    return [];
  }
  if (value === undefined) return ['the value is missing'];
  if (validate(value)) return [];
  return (validate.errors ?? []).map(({ instancePath, message }) => `${instancePath || 'the value'} ${message}`);
}
