import { failureOf, label, readInstructions } from '../messages/index.js';
import { extend } from './dialect.js';
import { genAi } from './gen-ai.js';

/** Strands Agents: the GenAI conventions with content in span events, as Bedrock's content blocks. */
export const strands = extend(genAi, {
  role: (span) => (span.attributes['gen_ai.event.start_time'] === undefined ? undefined : genAi.role(span)),
  failure: (span) =>
    span.attributes['gen_ai.tool.status'] === 'error'
      ? (genAi.failure(span) ?? failureOf(label(genAi.result(span)) ?? ''))
      : undefined,
  system: ({ attributes }) => readInstructions(attributes.system_prompt),
  contentSetting: 'let span events through to the collector: Strands keeps its content in them',
});
