import { failureOf, label, readInstructions, unwrapBlocks } from '../messages/index.js';
import { extend } from './dialect.js';
import { blocksOf, genAi } from './gen-ai.js';

/** Strands Agents: the GenAI conventions with content in span events, as Bedrock's content blocks. */
export const strands = extend(genAi, {
  role: (span) => (span.attributes['gen_ai.event.start_time'] === undefined ? undefined : genAi.role(span)),
  failure: (span) =>
    span.attributes['gen_ai.tool.status'] === 'error'
      ? (genAi.failure(span) ?? failureOf(label(genAi.result(span)) ?? ''))
      : undefined,
  result: (span) => unwrapBlocks(blocksOf(span.attributes['gen_ai.tool.call.result'])),
  system: ({ attributes }) => readInstructions(attributes.system_prompt ?? attributes['gen_ai.agent.system_prompt']),
  contentSetting: 'let span events through to the collector: Strands keeps its content in them',
});
