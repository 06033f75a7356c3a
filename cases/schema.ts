import * as z from 'zod';
import { compilePattern, priceSchema, ruleSchema, toolSchema } from '../rules/index.js';
import type { Json } from '../trace/index.js';
import { confinedPath } from './confined-path.js';
import { FAULTS } from './faults.js';
import { TIERS } from './types.js';

// Files give nothing but JSON values, and copying them would drop a key named `__proto__`.
const json = z.custom<Json>((value) => value !== undefined, 'a value is needed');
const name = z.string().min(1);
const phrase = z.union([z.string().trim().min(1), z.number()]).transform(String);
const id = phrase.pipe(z.string().regex(/^[^\p{Cc},]+$/u, 'an id has no commas or line breaks.'));
const seconds = z.number().positive().max(86_400);
const day = z.iso.date('write a date such as 2027-01-31');

function oneOrMany<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

const pattern = name.superRefine((source, context) => {
  try {
    compilePattern(source, 'i');
  } catch (error) {
    context.addIssue(`this is not a usable regex: ${(error as Error).message}`);
  }
});

const path = z
  .string()
  .refine((given) => (confinedPath(given) ?? '.') !== '.', 'a path here is relative, and has no "..".')
  .transform((given) => confinedPath(given) as string);
const files = z.record(path, z.string());

const fixture = z
  .strictObject({
    tool: name,
    args: json.optional(),
    result: json.optional(),
    error: z.string().optional(),
    fault: z.enum(Object.keys(FAULTS) as (keyof typeof FAULTS)[]).optional(),
    applied: z.boolean().optional(),
    nth: z.int().positive().optional(),
  })
  .refine(
    (one) => one.result !== undefined || one.error !== undefined || one.fault,
    'a fixture needs "result", "error" or "fault".',
  )
  .refine((one) => one.result === undefined || one.error === undefined, 'keep "result" or "error", not both.')
  .refine((one) => one.result !== 'FILL IN', 'replace FILL IN with what the tool returns.');

/** A chat message, or a call together with its reply. */
const pastStep = z.union(
  [
    z.looseObject({ role: name }),
    z.strictObject({ tool: name, args: json.optional(), result: json.optional(), error: z.string().optional() }),
  ],
  'write { role, content } or { tool, args, result }',
);

const sandboxed = { timeout_seconds: seconds.default(10), image: name.optional() };

const grader = z.strictObject({
  answer: phrase.optional(),
  answer_fields: z.record(z.string(), json).optional(),
  answer_schema: json.optional(),
  answer_should_include: oneOrMany(phrase).optional(),
  answer_should_not_include: oneOrMany(phrase).optional(),
  answer_should_match: oneOrMany(pattern).optional(),
  answer_should_not_match: oneOrMany(pattern).optional(),
  keywords: oneOrMany(oneOrMany(phrase)).optional(),
  entities: oneOrMany(phrase).optional(),
  facts: oneOrMany(oneOrMany(phrase)).optional(),
  must_read: oneOrMany(path).optional(),
  outcome: json.optional(),
  next_step: z
    .union(
      [z.literal('no_call'), z.strictObject({ tool: name, args: z.record(z.string(), json).optional() })],
      'write no_call or { tool, args }',
    )
    .optional(),
  sql: z
    .strictObject({
      setup: z.string(),
      rows: z.array(oneOrMany(json)),
      ordered: z.boolean().default(false),
      ...sandboxed,
    })
    .optional(),
  execute: z
    .strictObject({
      command: name,
      save_answer_as: path.optional(),
      files: files.default({}),
      stdout: phrase.optional(),
      ...sandboxed,
    })
    .optional(),
  judge: name.optional(),
  similar_to: z.strictObject({ text: name, threshold: z.number().min(0).max(1).default(0.8) }).optional(),
});

const environment = z
  .preprocess(
    (value) => (typeof value === 'string' ? { module: value } : value),
    z.strictObject({ files: z.union([files, name]).optional(), module: name.optional(), state: json.optional() }),
  )
  .refine((one) => (one.files === undefined) !== (one.module === undefined), 'give either "files" or "module".');

/** What a variant may set for itself. */
const scene = {
  id,
  description: z.string().optional(),
  tier: z.enum(TIERS).optional(),
  task: name.optional(),
  paraphrases: z.array(name).optional(),
  fixtures: z.array(fixture).default([]),
  environment: environment.optional(),
  grader: grader.optional(),
  rules: z.array(ruleSchema).default([]),
  min_pass_rate: z.number().min(0).max(1).optional(),
};

export const caseSchema = z
  .strictObject({
    ...scene,
    history: z.array(pastStep).default([]),
    tools: z.array(name).optional(),
    tool_definitions: z
      .array(z.strictObject({ name, description: z.string().optional(), parameters: json.optional() }))
      .default([]),
    declarations: z
      .strictObject({
        tools: z.record(z.string(), toolSchema).optional(),
        prices: z.record(z.string(), priceSchema).optional(),
      })
      .optional(),
    variants: z.array(z.strictObject(scene)).default([]),
    limits: z.strictObject({ seconds: seconds.optional(), calls: z.int().min(0).optional() }).default({}),
    context: z
      .strictObject({
        agent: name.optional(),
        service: name.optional(),
        environment: name.optional(),
        attributes: z.record(z.string(), json).optional(),
        system: z.string().optional(),
      })
      .default({}),
    category: name.optional(),
    note: z.string().optional(),
    source: z.looseObject({}).optional(),
    reviewed: day.optional(),
    review_every_days: z.int().positive().optional(),
  })
  .refine((one) => one.task !== undefined || one.history.length > 0, 'a case needs "task" or "history".');

export const cardSchema = z.strictObject({
  measures: name,
  does_not_measure: name,
  inputs: name,
  oracle: name,
  reference_model: name,
  review_every_days: z.int().positive().optional(),
});

export type WrittenCase = z.output<typeof caseSchema>;
export type Fixture = z.output<typeof fixture>;
export type Grader = z.output<typeof grader>;
export type PastStep = z.output<typeof pastStep>;
