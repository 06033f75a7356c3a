import type { Attributes } from '@opentelemetry/api';

/** The token counts in a reply of OpenAI's two APIs, Anthropic's or the Vercel AI SDK, as the conventions name them. */
export function usageAttributes(reported: unknown): Attributes {
  const usage = Object(reported);
  const details = Object(usage.prompt_tokens_details ?? usage.input_tokens_details ?? usage.inputTokenDetails);
  // Anthropic counts these apart from `input_tokens`, and the conventions include them.
  const readApart = count(usage.cache_read_input_tokens);
  const writtenApart = count(usage.cache_creation_input_tokens);
  const input = count(usage.input_tokens);
  return {
    'gen_ai.usage.input_tokens':
      count(usage.prompt_tokens ?? usage.inputTokens) ??
      (input === undefined ? undefined : input + (readApart ?? 0) + (writtenApart ?? 0)),
    'gen_ai.usage.cache_read.input_tokens':
      readApart ?? count(details.cached_tokens ?? details.cacheReadTokens ?? usage.cachedInputTokens),
    'gen_ai.usage.cache_write.input_tokens':
      writtenApart ?? count(details.cache_write_tokens ?? details.cacheWriteTokens),
    'gen_ai.usage.output_tokens': count(usage.completion_tokens ?? usage.output_tokens ?? usage.outputTokens),
  };
}

function count(value: unknown): number | undefined {
  return typeof value === 'number' ? value : undefined;
}
