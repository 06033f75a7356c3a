import type { Span } from '../evidence.js';
import { asText } from '../json.js';
import { type Item, label, readMessages, textItem } from '../messages/index.js';
import { tokensOf } from './attributes.js';
import { extend } from './dialect.js';
import { genAi } from './gen-ai.js';

/** Pydantic AI and Logfire, from format version 2 on. */
export const pydanticAi = extend(genAi, {
  role(span) {
    const { attributes } = span;
    // Logfire announces a span that has started with a second one, which carries the same attributes.
    if (attributes['logfire.span_type'] === 'pending_span') return 'other';
    if (attributes['logfire.json_schema'] === undefined) return undefined;
    return attributes.agent_name === undefined ? genAi.role(span) : 'agent';
  },
  agent: ({ attributes }) => label(attributes.agent_name),
  tokens: ({ attributes }) =>
    tokensOf(attributes['gen_ai.aggregated_usage.input_tokens'], attributes['gen_ai.aggregated_usage.output_tokens']),
  args: ({ attributes }) => attributes.tool_arguments,
  result: ({ attributes }) => attributes.tool_response,
  unended: ({ attributes }) => attributes['pydantic_ai.tool.deferral.name'] !== undefined,
  input: (span) => messages(span)?.request,
  output(span) {
    const result = span.attributes.final_result;
    const run = messages(span)?.run;
    if (result === undefined || result === null) return run;
    const answer = textItem('assistant', asText(result));
    return [...(run?.at(-1)?.kind === 'assistant' ? run.slice(0, -1) : (run ?? [])), answer];
  },
  contentSetting: 'pass include_content=True to InstrumentationSettings',
});

/** The agent span holds the whole conversation; this run is what follows the last request. */
function messages({ attributes }: Span): { request: Item[]; run: Item[] } | undefined {
  const items = readMessages(attributes['pydantic_ai.all_messages']);
  const split = (items?.findLastIndex((item) => item.kind === 'user') ?? 0) + 1;
  return items && { request: items.slice(0, split), run: items.slice(split) };
}
