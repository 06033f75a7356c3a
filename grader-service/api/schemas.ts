// The shapes of trace/ and store/ as the API states them. `satisfies` keeps each in step with its type.
import * as z from 'zod';
import type { Review, Stats, TraceSummary } from '../../store/index.js';
import type { Evidence, Json, JsonObject, ModelUse, Step, Trace, TraceEntry, Verdict } from '../../trace/index.js';
import { EFFECTS, STEP_STATUSES } from '../../trace/index.js';
import { traceIdSchema } from './filter.js';

// A request's body is JSON already, so walking these values again would prove nothing.
export const jsonSchema = z.unknown() as z.ZodType<Json>;
const objectSchema = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>;
const time = z.number().min(0).max(1e17);
const spanId = z.string().regex(/^[0-9a-f]{16}$/);

const amount = z.number().min(0);

// The order of the keys in these schemas is that of an imported record's, and its digest depends on it.
const stepSchema = z.looseObject({
  index: z.int(),
  kind: z.enum(['user', 'assistant', 'tool']),
  spanId: z.string().optional(),
  agent: z.string().optional().describe('Who made it: the lead agent, or a sub-agent'),
  text: z.string().optional(),
  tool: z.string().optional(),
  callId: z.string().optional(),
  args: jsonSchema.optional(),
  result: jsonSchema.optional(),
  status: z.enum(STEP_STATUSES).optional().describe('A `waiting` call is held for approval. A `denied` one never ran'),
  error: z.string().optional(),
  durationMs: z.number().optional(),
  round: z.number().optional(),
  gaps: z.array(z.enum(['args', 'result', 'text', 'effect', 'approval'])).optional(),
  approval: z.object({ approved: z.boolean(), by: z.string().optional() }).optional(),
  effect: z.enum(EFFECTS).optional(),
  subject: jsonSchema.optional().describe('What the call acts on, where that is declared'),
  untrusted: z.literal(true).optional().describe('Others can write what the call returns'),
  ends: z.literal(true).optional().describe('The call ends the run, or the message is its answer'),
  recordedStatus: z.enum(STEP_STATUSES).optional().describe('Where the result or a declaration gives another `status`'),
}) satisfies z.ZodType<Step>;

const modelSchema = z.object({
  model: z.string(),
  provider: z.string().optional(),
  calls: amount,
  input: amount.optional().describe('Tokens, with the cached ones. A count is absent when some call lacks it'),
  cached: amount.optional(),
  output: amount.optional(),
  cost: amount.optional().describe('US dollars'),
}) satisfies z.ZodType<ModelUse>;

const scoreSchema = z.object({ value: jsonSchema, label: z.string().optional(), comment: z.string().optional() });

const traceSchema = z.looseObject({
  id: z.string(),
  conversationId: z.string().optional(),
  version: z.string().optional(),
  agent: z.string().optional(),
  service: z.string().optional(),
  environment: z.string().optional(),
  user: z.string().optional(),
  start: time,
  durationMs: z.number(),
  input: z.string().optional(),
  output: z.string().optional(),
  outcome: jsonSchema.optional(),
  steps: z.array(stepSchema),
  tools: z.array(stepSchema),
  tokens: z.object({ input: z.number(), output: z.number() }).optional(),
  models: z.array(modelSchema),
  usage: z
    .array(modelSchema.extend({ cacheWritten: amount.optional() }))
    .optional()
    .describe('The model calls as recorded, from which `models` and `cost` are worked out'),
  cost: amount.optional().describe('US dollars; absent when a price or a count is unknown'),
  error: z.string().optional().describe("What ended the run, such as the provider's 429"),
  scores: z.record(z.string(), scoreSchema).describe('Feedback and evaluations, by name'),
  attributes: objectSchema,
  gaps: z.array(z.enum(['steps', 'input', 'output'])),
  system: z.string().optional(),
  history: z.array(stepSchema).optional(),
  unfinished: z.enum(['running', 'abandoned']).optional(),
  hints: z.array(z.string()).optional().describe('What is missing, and the setting that would supply it'),
}) satisfies z.ZodType<Trace>;

const entrySchema = z.looseObject({
  trace: traceSchema,
  gradable: z.boolean().describe('False when no model, tool or agent span was recognised'),
  label: z.enum(['pass', 'fail']).optional(),
}) satisfies z.ZodType<TraceEntry>;

const statusSchema = z.enum(['fail', 'suspect', 'inconclusive', 'pass']);

const verdictSchema = z.object({
  traceId: z.string(),
  rulesHash: z.string(),
  status: statusSchema,
  risk: z.number(),
  riskParts: z.record(z.string(), z.number()),
  category: z.string().optional(),
  findings: z.array(
    z.object({
      rule: z.string(),
      severity: z.enum(['hard', 'soft']),
      layer: z.string(),
      category: z.string(),
      message: z.string(),
      step: z.int().optional(),
      spanId: z.string().optional(),
    }),
  ),
  skipped: z.array(z.object({ rule: z.string(), reason: z.string() })),
}) satisfies z.ZodType<Verdict>;

export const reviewSchema = z.object({
  decision: z.enum(['agent', 'rule', 'contract', 'fine']),
  category: z.string(),
  note: z.string(),
  decidedAt: z.number(),
}) satisfies z.ZodType<Review>;

export const storedEntrySchema = entrySchema.extend({
  verdict: verdictSchema.nullable().describe('Null until the trace is graded'),
  review: reviewSchema.optional(),
});

export const summarySchema = z.object({
  traceId: z.string(),
  status: z.enum([...statusSchema.options, 'ungraded']),
  risk: z.number(),
  category: z.string(),
  rules: z.array(z.string()),
  agent: z.string(),
  version: z.string(),
  conversationId: z.string(),
  received: z.number(),
  start: z.number(),
  durationMs: z.number(),
  toolCalls: z.int(),
  input: z.string(),
  environment: z.string(),
  user: z.string(),
  models: z.array(z.string()),
  cost: z.number().nullable().describe('US dollars; null when unknown'),
  error: z.string().describe('What ended the run'),
  scores: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).describe("Each score's value, by name"),
}) satisfies z.ZodType<TraceSummary>;

export const statsSchema = z.object({
  spans: z.int(),
  traces: z.int(),
  graded: z.int(),
  pending: z.int(),
}) satisfies z.ZodType<Stats>;

// Version 0.1 sends neither `models` nor `scores`. They are filled in when the record is read, so its digest stays as it was.
const recordSchema = entrySchema.extend({
  trace: traceSchema.partial({ models: true, scores: true }),
}) as z.ZodType<TraceEntry>;

export const evidenceSchema = z.discriminatedUnion('type', [
  z.looseObject({
    type: z.literal('span'),
    traceId: traceIdSchema,
    spanId,
    parentId: spanId.optional(),
    name: z.string(),
    kind: z.number(),
    startUs: time,
    endUs: time,
    statusCode: z.number(),
    attributes: objectSchema,
    events: z.array(z.object({ name: z.string(), timeUs: time, attributes: objectSchema })).optional(),
    resource: objectSchema,
  }),
  z.looseObject({
    type: z.literal('log'),
    traceId: traceIdSchema,
    timeUs: time,
    sequence: z.number(),
    body: jsonSchema,
    attributes: objectSchema,
    resource: objectSchema,
  }),
  z.object({ type: z.literal('outcome'), traceId: traceIdSchema, timeUs: time, outcome: jsonSchema }),
  z.object({
    type: z.literal('score'),
    traceId: traceIdSchema,
    timeUs: time,
    name: z.string(),
    value: jsonSchema,
    label: z.string().optional(),
    comment: z.string().optional(),
  }),
  z.object({ type: z.literal('trace'), traceId: traceIdSchema, entry: recordSchema }),
]) satisfies z.ZodType<Evidence>;
