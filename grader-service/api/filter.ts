import * as z from 'zod';
import type { Position, ScoreFilter } from '../../store/index.js';
import { STEP_STATUSES } from '../../trace/index.js';
import { parseTime } from './time.js';

/** Hex ids are stored in lower case. Ids from files keep their own. */
export const traceIdSchema = z
  .string()
  .min(1)
  .max(1000)
  .overwrite((id) => (/^[0-9a-f]{32}$/i.test(id) ? id.toLowerCase() : id));

/** A parameter that may repeat. */
const many = <Item extends z.ZodType<string, string>>(item: Item) =>
  z
    .union([z.string(), z.array(z.string())])
    .transform((given) => [given].flat())
    .pipe(z.array(item));

/** A parameter that may repeat or hold several words between commas. */
const words = (allowed: readonly [string, ...string[]]) =>
  many(z.string())
    .transform((given) => given.flatMap((text) => text.split(',')).map((word) => word.trim().toLowerCase()))
    .pipe(z.array(z.enum(allowed)));

const timeSchema = z.string().transform((text, context) => {
  const time = parseTime(text, Date.now());
  if (time !== undefined) return time;
  context.addIssue(`"${text}" is not a time. Give an age such as 7d, or a date with the year first: 2027-01-31 14:00`);
  return z.NEVER;
});

const SCORE_TEST = /^([^<>=]+)(?:(<=|>=|!=|<|>|(?<!!)=)([^<>=].*))?$/s;

const scoreSchema = z.string().transform((text, context): ScoreFilter => {
  const [name, comparison, operand] =
    SCORE_TEST.exec(text)
      ?.slice(1)
      .map((part) => part?.trim()) ?? [];
  if (name && !comparison) return { name };
  if (name && operand && comparison === '=') return { name, equals: operand };
  if (name && operand && comparison === '!=') return { name, differsFrom: operand };
  if (name && operand && Number.isFinite(Number(operand))) {
    return { name, bound: [comparison, Number(operand)] as ScoreFilter['bound'] };
  }
  context.addIssue(
    `"${text}" is not a test of a score. Give its name, or a test such as helpful=false or accuracy<0.5`,
  );
  return z.NEVER;
});

/** Parses to the store's `TraceFilter`. */
export const filterSchema = z.strictObject({
  ids: many(traceIdSchema).optional().describe('These traces; may repeat'),
  since: timeSchema.optional().describe('First received at or after: an age (7d), a date, or epoch milliseconds'),
  until: timeSchema.optional().describe('First received before'),
  status: words(['fail', 'suspect', 'inconclusive', 'pass', 'flagged', 'ungraded'])
    .transform((given) => given.flatMap((status) => (status === 'flagged' ? ['fail', 'suspect'] : status)))
    .optional()
    .describe('fail, suspect, inconclusive, pass, flagged or ungraded, between commas. Default: all but ungraded'),
  agent: z.string().optional(),
  version: z.string().optional(),
  rule: z.string().optional().describe('With a finding of this rule'),
  category: z.string().optional().describe('The primary category'),
  tool: z.string().optional().describe('With a call of this tool'),
  toolStatus: words(STEP_STATUSES)
    .optional()
    .describe(`With a call of such a status, between commas: ${STEP_STATUSES.join(', ')}`),
  subAgent: z.string().optional().describe('With a step by this sub-agent; with `tool` or `toolStatus`, that call'),
  conversation: z.string().optional(),
  environment: z.string().optional(),
  user: z.string().optional(),
  model: z.string().optional().describe('With a call to this model'),
  minCost: z.coerce
    .number('give an amount of US dollars, such as 0.05')
    .min(0)
    .optional()
    .describe('That cost this many US dollars or more. An unknown cost never matches'),
  score: scoreSchema
    .optional()
    .describe('With this score: NAME, NAME=VALUE, NAME!=VALUE, or NAME with <, <=, > or >= and a number'),
  text: z.string().max(1000).optional().describe('In a message, arguments, a result or an error, in any letter case'),
});

const positionSchema = z.tuple([z.number(), z.number(), z.string()]);

/** The cursor of the page after the first `shown` positions; null when they are all. */
export function nextCursor(positions: Position[], shown: number): string | null {
  const position = positions[shown] && positions[shown - 1];
  return position ? Buffer.from(JSON.stringify(position)).toString('base64url') : null;
}

const cursorSchema = z.string().transform((text, context): Position => {
  try {
    return positionSchema.parse(JSON.parse(Buffer.from(text, 'base64url').toString()));
  } catch {
    context.addIssue('not a `next` value from an earlier page');
    return z.NEVER;
  }
});

export const MAX_PAGE = 1000;

/** A filter and a page of what matches it. */
export const pageSchema = (defaultLimit: number) =>
  filterSchema.extend({
    limit: z.coerce.number().int().min(1).max(MAX_PAGE).default(defaultLimit),
    cursor: cursorSchema.optional().describe("The previous page's `next`"),
  });

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable().describe('The `cursor` of the next page') });
