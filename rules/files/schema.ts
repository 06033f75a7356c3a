import * as z from 'zod';
import { riskSchema } from '../risk.js';

export const LAYERS = ['outcome', 'process', 'output'] as const;
export const CATEGORIES = ['understanding', 'retrieval', 'tool_call', 'reasoning', 'compliance', 'tool_outage'];

// YAML reads `true` and `5` as other types, though they are expressions too.
const expression = z.union([z.string(), z.boolean(), z.number()]);

/** One of some words, in any letter case. */
function word<const T extends readonly string[]>(words: T) {
  return z.preprocess((given) => (typeof given === 'string' ? given.trim().toLowerCase() : given), z.enum(words));
}

const letSchema = z
  .record(
    z
      .string()
      .regex(/^[\p{L}_][\p{L}\p{N}_]*$/u, 'a name has letters, digits and "_", and no "$".')
      .regex(/^(?!(trace|step|before|after)$)/, 'the name is taken by the engine. Choose another.'),
    z.unknown(),
  )
  .describe('Binds $name. Text is a JSONata expression; a number, list or map is that value.');

const exampleSchema = z
  .looseObject({ name: z.string().optional().describe('What this example shows.') })
  .describe('A step list: task, trace (each item a tool, arguments, result and status), answer, outcome.');

export const examplesSchema = z
  .strictObject({
    pass: z.array(exampleSchema).optional().describe('The rule must find nothing, and skip nothing.'),
    fail: z.array(exampleSchema).optional().describe('The rule must have a finding.'),
    skip: z.array(exampleSchema).optional().describe('The rule must say that it lacks evidence.'),
  })
  .describe('Examples that "tracegrade rules test" runs.');

const tunable = {
  severity: word(['hard', 'soft']).optional().describe('hard fails the trace; soft (the default) sends it to review.'),
  category: z.string().min(1).optional().meta({ description: 'The kind of failure.', examples: CATEGORIES }),
  risk: z.number().min(0).max(100).optional().describe('The points that a finding adds to the risk score.'),
  when: expression.optional().describe('The rule applies only to traces of which this is true.'),
  let: letSchema.optional(),
  message: z.string().optional().describe('What a finding says. {{ expression }} is filled in.'),
};

export const ruleSchema = z.strictObject({
  id: z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.:/-]{0,199}$/u, 'an id is words joined by "-", with no spaces.'),
  description: z.string().optional().describe('What the rule is for.'),
  layer: word(LAYERS).optional().describe('What is judged. The default is process.'),
  ...tunable,
  forbid: expression.optional().describe('No step may match this.'),
  require: expression.optional().describe('Some step must match this.'),
  each: expression.optional().describe('The steps to check, with assert, preceded_by or followed_by.'),
  needs: expression.optional().describe('When this gives nothing, the step is skipped for lack of evidence.'),
  assert: expression.optional().describe('Must be true: of the trace, or of each step.'),
  preceded_by: expression.optional().describe('An earlier step, in another round, must match this.'),
  followed_by: expression.optional().describe('A later step, in another round, must match this.'),
  tests: examplesSchema.optional(),
});

export const overrideSchema = z.union([word(['off']), z.strictObject(tunable)]);

const test = z.union([z.string(), z.boolean()]);

export const toolSchema = z.strictObject({
  effect: z.string().optional().describe('read, write, unknown, or an expression on the call that gives one.'),
  failed: test.optional().describe('Whether a call that returned has failed all the same. false: its result is data.'),
  subject: z.string().optional().describe('What a call acts on, such as args.path.'),
  answer: test.optional().describe('The call ends the run, and this is its answer. true: it ends it with none.'),
  untrusted: test.optional().describe('Others can write what the tool returns.'),
});

const dollars = z.number().min(0);

export const priceSchema = z.strictObject({
  input: dollars,
  output: dollars,
  cached: dollars.optional().describe('For input that is read from the cache. The default is that of input.'),
  cache_write: dollars.optional().describe('For input that is written to the cache. The default is that of input.'),
});

/** The keys of a file, each of which is checked by itself so that one mistake does not hide the others. */
export const fileKeys = {
  $schema: z.string().optional(),
  include: z
    .union([z.array(z.string()), z.string()])
    .optional()
    .describe('Other rule files or folders, relative to this file, or builtin:default.'),
  let: letSchema.optional(),
  risk: riskSchema.optional(),
  tools: z.record(z.string(), toolSchema).nullish().describe('What tools do, by name or glob.'),
  prices: z.record(z.string(), priceSchema).nullish().describe('US dollars for a million tokens, by model or glob.'),
  rules: z.array(ruleSchema).optional(),
  overrides: z.record(z.string(), overrideSchema).optional().describe('Turns off or tunes rules, by id.'),
};

export const testsFileSchema = z.strictObject({ tests: z.record(z.string(), examplesSchema) });

export type RuleDefinition = z.infer<typeof ruleSchema>;
export type ToolDeclaration = z.infer<typeof toolSchema>;
export type Price = z.infer<typeof priceSchema>;
export type Examples = z.infer<typeof examplesSchema>;
export type Override = z.infer<typeof overrideSchema>;

/** The JSON Schema of a rule file, for editors. */
export function ruleFileJsonSchema(): object {
  return z.toJSONSchema(z.strictObject(fileKeys).meta({ title: 'tracegrade rule file' }), { target: 'draft-7' });
}
