import type * as z from 'zod';
import { didYouMean } from './problems.js';

interface Explanation {
  at: PropertyKey[];
  onKey?: boolean;
  message: string;
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of keys',
  record: 'a map of keys',
};

/** A schema mismatch in words for the author of the file, with the likely fix. */
export function explainIssue(issue: z.core.$ZodIssue, root: z.ZodType): Explanation[] {
  const at = issue.path;
  const key = at.findLast((part) => typeof part === 'string');
  const subject = key === undefined ? 'this' : `${typeof at.at(-1) === 'number' ? 'an item of ' : ''}"${key}"`;
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = keysAt(root, at);
      return issue.keys.map((unknown) => {
        const fix = didYouMean(unknown, known) || (known.length > 0 ? ` The keys here are: ${known.join(', ')}.` : '');
        return { at: [...at, unknown], onKey: true, message: `unknown key "${unknown}".${fix}` };
      });
    }
    case 'invalid_type': {
      if (issue.input === undefined) return [{ at, message: `${subject} is missing.` }];
      const fix = issue.expected === 'string' && issue.input !== null ? ' Put the value in quotes.' : '';
      const kind = KINDS[issue.expected] ?? issue.expected;
      return [{ at, message: `${subject} must be ${kind}, and is ${kindOf(issue.input)}.${fix}` }];
    }
    case 'invalid_value': {
      const values = issue.values.map(String);
      return [{ at, message: `${subject} must be ${values.join(' or ')}.${didYouMean(String(issue.input), values)}` }];
    }
    case 'invalid_union': {
      // The option of the right type is the one that was meant.
      const isOtherType = ({ code, path }: z.core.$ZodIssue): boolean =>
        path.length === 0 && (code === 'invalid_type' || code === 'invalid_value');
      const meant = issue.errors.find((issues) => !issues.some(isOtherType)) ?? issue.errors[0];
      const [word, map] = issue.errors.map(([first]) => first);
      if (
        issue.errors.every((issues) => issues.some(isOtherType)) &&
        word?.code === 'invalid_value' &&
        map?.code === 'invalid_type'
      ) {
        return [
          { at, message: `${subject} must be ${word.values.join(', ')} or ${KINDS[map.expected] ?? map.expected}.` },
        ];
      }
      if (!meant) return [{ at, message: `${subject}: ${issue.message}` }];
      return meant.flatMap((inner) => explainIssue({ ...inner, path: [...at, ...inner.path] }, root));
    }
    case 'invalid_key':
      return [{ at, onKey: true, message: `${subject}: ${issue.issues[0]?.message}` }];
    default:
      return [{ at, message: issue.code === 'custom' ? issue.message : `${subject}: ${issue.message}` }];
  }
}

function kindOf(value: unknown): string {
  return value === null ? 'empty' : (KINDS[Array.isArray(value) ? 'array' : typeof value] ?? typeof value);
}

/** The keys that the schema allows at a path. */
function keysAt(schema: z.core.$ZodType | undefined, path: PropertyKey[]): string[] {
  if (!schema) return [];
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const [key, ...rest] = path;
  if ('innerType' in def) return keysAt(def.innerType, path);
  switch (def.type) {
    case 'object':
      return key === undefined ? Object.keys(def.shape) : keysAt(def.shape[key as string], rest);
    case 'array':
      return keysAt(def.element, rest);
    case 'record':
      return keysAt(def.valueType, rest);
    case 'union':
      return def.options.flatMap((option) => keysAt(option, path));
    case 'pipe':
      return [...keysAt(def.in, path), ...keysAt(def.out, path)];
    default:
      return [];
  }
}
