import { SpanKind } from '@opentelemetry/api';
import type { Gatherer } from './chunks.js';
import { messagesOf, partsOf } from './messages.js';
import { Recording } from './recording.js';
import { settings } from './settings.js';
import { type AnyFunction, wrap } from './wrap.js';

export interface ModelOptions {
  /** Such as `openai` or `anthropic`. */
  provider?: string;
}

const INPUT = 'gen_ai.input.messages';
const OUTPUT = 'gen_ai.output.messages';

/**
 * Records each call of `ask` as a call of the model `name`. `ask` takes a prompt, a list of messages or a request of
 * OpenAI's or Anthropic's, and gives text, a message, their response or a stream.
 */
export function model<F extends AnyFunction>(name: string, ask: F, options: ModelOptions = {}): F {
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': name,
    'gen_ai.provider.name': options.provider,
  };
  return wrap(ask, ([request]) => {
    const recording = new Recording(`chat ${name}`, SpanKind.CLIENT, attributes);
    if (recording.span.isRecording()) recording.attempt(INPUT, () => recordRequest(recording, request));
    return {
      recording,
      resultAttribute: OUTPUT,
      succeed: (response) => recordResponse(recording, response),
      gatherer: () => new StreamedResponse(),
    };
  });
}

function recordRequest(recording: Recording, request: unknown): void {
  const { messages, input, prompt, system, instructions = system, tools } = Object(request);
  const conversation = typeof request === 'string' || Array.isArray(request) ? request : (messages ?? input ?? prompt);
  if (conversation !== undefined) recording.set(INPUT, messagesOf(conversation, 'user'));
  if (instructions) recording.set('gen_ai.system_instructions', partsOf(instructions));
  if (!Array.isArray(tools)) return;
  const definitions = tools.map((offered) => {
    const { name, description, input_schema, parameters = input_schema } = offered.function ?? offered;
    return { type: 'function', name, description, parameters };
  });
  recording.set('gen_ai.tool.definitions', definitions);
}

function recordResponse(recording: Recording, response: unknown): void {
  const { choices, output, role, text, usage, model, stop_reason } = Object(response);
  const message = typeof response === 'string' || role ? response : (choices?.[0]?.message ?? text ?? output);
  // In OpenAI's Responses API, `text` holds format settings.
  const content = Array.isArray(output) ? output : message;
  if (content === undefined) recording.markCut(OUTPUT);
  else {
    const parts = messagesOf(content, 'assistant').flatMap((message) => message.parts);
    recording.set(OUTPUT, [{ role: 'assistant', parts, finish_reason: choices?.[0]?.finish_reason ?? stop_reason }]);
  }
  const input = usage?.prompt_tokens ?? usage?.input_tokens ?? usage?.inputTokens;
  // Anthropic counts cached tokens apart, and the conventions include them.
  const cached = (usage?.cache_read_input_tokens ?? 0) + (usage?.cache_creation_input_tokens ?? 0);
  recording.span.setAttributes({
    'gen_ai.response.model': typeof model === 'string' ? model : undefined,
    'gen_ai.usage.input_tokens': typeof input === 'number' ? input + cached : undefined,
    'gen_ai.usage.output_tokens': usage?.completion_tokens ?? usage?.output_tokens ?? usage?.outputTokens,
  });
}

/** The text and usage of a streamed response. Its tool calls are recorded where they run. */
class StreamedResponse implements Gatherer {
  readonly value = { text: '', usage: {} };
  isCut = false;

  add(chunk: unknown): void {
    const { type, choices, delta, usage, message, response } = Object(chunk);
    const text =
      typeof chunk === 'string'
        ? chunk
        : type === 'response.output_text.delta'
          ? delta
          : (choices?.[0]?.delta?.content ?? delta?.text);
    const counts = Object.entries(usage ?? message?.usage ?? response?.usage ?? {});
    Object.assign(this.value.usage, Object.fromEntries(counts.filter(([, count]) => typeof count === 'number')));
    if (typeof text !== 'string') return;
    this.isCut ||= this.value.text.length > settings.maxValueLength;
    if (!this.isCut) this.value.text += text;
  }
}
