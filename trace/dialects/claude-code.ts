import type { Span } from '../evidence.js';
import { failureOf, label, parseContent, readUtterance, unlessHidden } from '../messages/index.js';
import type { Json } from '../types.js';
import { cacheTokensOf, defined, eventNamed, tokensOf } from './attributes.js';
import { extend, type Role } from './dialect.js';
import { genAi } from './gen-ai.js';

const ROLES = new Map<Json | undefined, Role>([
  ['interaction', 'agent'],
  ['llm_request', 'model'],
  ['tool', 'tool'],
  ['tool.execution', 'other'],
  ['tool.blocked_on_user', 'other'],
]);

/** The tracing built into Claude Code and the Claude Agent SDK. A call's outcome is on its child spans. */
export const claudeCode = extend(genAi, {
  role: ({ name, attributes }) =>
    name.startsWith('claude_code.') ? (ROLES.get(attributes['span.type'] ?? name.slice(12)) ?? 'other') : undefined,
  tool: ({ attributes }) => label(attributes.tool_name),
  model: ({ attributes }) => label(attributes.model),
  tokens({ attributes }) {
    const { input_tokens: fresh, cache_read_tokens: read, cache_creation_tokens: written } = attributes;
    const input = fresh === undefined ? undefined : Number(fresh) + Number(read ?? 0) + Number(written ?? 0);
    return tokensOf(input, attributes.output_tokens);
  },
  cacheTokens: ({ attributes }) => cacheTokensOf(attributes.cache_read_tokens, attributes.cache_creation_tokens),
  failure: ({ attributes: { success, error } }) =>
    success === false || success === 'false' ? failureOf(label(error) ?? '') : undefined,
  // A setting or a hook accepts a call too, and that is no person's approval.
  approval: ({ attributes: { decision, source } }) =>
    decision === 'reject' || (decision === 'accept' && String(source).startsWith('user'))
      ? { approved: decision === 'accept' }
      : undefined,
  isStage: () => true,
  callId: ({ attributes }) => label(attributes.tool_use_id),
  args,
  // Two different edits of one file would look like the same call.
  omitsArgs: ({ attributes }) => unlessHidden(attributes.tool_input ?? attributes.full_command) === undefined,
  result(span) {
    const event = eventNamed(span, 'tool.output');
    return unlessHidden(event?.output ?? event?.content ?? event?.diff);
  },
  input: ({ attributes }) => readUtterance(attributes.user_prompt, 'user'),
  output: ({ attributes }) => readUtterance(attributes['response.model_output'], 'assistant'),
  finishReason: ({ attributes }) => label(attributes.stop_reason),
  contentSetting: 'set OTEL_LOG_USER_PROMPTS=1, OTEL_LOG_TOOL_DETAILS=1 and OTEL_LOG_TOOL_CONTENT=1',
});

function args({ attributes }: Span): Json | undefined {
  const input = unlessHidden(attributes.tool_input);
  if (typeof input === 'string') return parseContent(input.replace(/^\[TOOL INPUT: [^\]]*\]\s*/, ''));
  const details = defined({
    command: unlessHidden(attributes.full_command),
    file_path: unlessHidden(attributes.file_path),
  });
  return input ?? (Object.keys(details).length > 0 ? details : undefined);
}
