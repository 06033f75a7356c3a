import { SpanKind } from '@opentelemetry/api';
import type { Gatherer } from './chunks.js';
import { messagesOf, partsOf } from './messages.js';
import { Recording } from './recording.js';
import { settings } from './settings.js';
import { usageAttributes } from './usage.js';
import { type AnyFunction, wrap } from './wrap.js';

export interface ModelOptions {
  /** Such as `groq`. Default: `openai` or `anthropic`, when the response is in the form of their API. */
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
    let stream: StreamedResponse | undefined;
    const recording = new Recording(`chat ${name}`, SpanKind.CLIENT, attributes);
    if (recording.span.isRecording()) recording.attempt(INPUT, () => recordRequest(recording, request));
    return {
      recording,
      resultAttribute: OUTPUT,
      succeed: (response) => recordResponse(recording, response, options.provider ?? stream?.provider),
      fail: (error) => recording.fail(error, noteStatus(error)),
      gatherer() {
        stream = new StreamedResponse();
        return stream;
      },
    };
  });
}

const providerStatuses = new WeakMap<object, number>();

/** The HTTP status of an error that a model call threw. Any other error's may be the app's own reply, and no outage. */
export function providerStatusOf(error: unknown): number | undefined {
  return providerStatuses.get(Object(error));
}

function noteStatus(error: unknown): number | undefined {
  // The Vercel AI SDK wraps the last error of its retries.
  const { status, statusCode, response, lastError } = Object(error);
  const found = [status, statusCode, response?.status, lastError?.statusCode].find(
    (code) => Number.isInteger(code) && code >= 400 && code < 600,
  );
  if (found) providerStatuses.set(Object(error), found);
  return found;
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

function recordResponse(recording: Recording, response: unknown, provider: string | undefined): void {
  const { choices, output, role, text, usage, model, stop_reason } = Object(response);
  const message = typeof response === 'string' || role ? response : (choices?.[0]?.message ?? text ?? output);
  // In OpenAI's Responses API, `text` holds format settings.
  const content = Array.isArray(output) ? output : message;
  if (content === undefined) recording.markCut(OUTPUT);
  else {
    const parts = messagesOf(content, 'assistant').flatMap((message) => message.parts);
    recording.set(OUTPUT, [{ role: 'assistant', parts, finish_reason: choices?.[0]?.finish_reason ?? stop_reason }]);
  }
  recording.span.setAttributes({
    'gen_ai.provider.name': provider ?? providerOf(response),
    'gen_ai.response.model': typeof model === 'string' ? model : undefined,
    ...usageAttributes(usage),
  });
}

/** The maker of the API that a response, or a chunk of one, is written in. */
function providerOf(response: unknown): string | undefined {
  const { object, type } = Object(response);
  if (object === 'chat.completion' || object === 'chat.completion.chunk' || object === 'response') return 'openai';
  return type === 'message' && 'stop_reason' in Object(response) ? 'anthropic' : undefined;
}

/** The text and usage of a streamed response. Its tool calls are recorded where they run. */
class StreamedResponse implements Gatherer {
  readonly value = { text: '', usage: {} };
  isCut = false;
  provider?: string;

  add(chunk: unknown): void {
    const { type, choices, delta, usage, message, response } = Object(chunk);
    const text =
      typeof chunk === 'string'
        ? chunk
        : type === 'response.output_text.delta'
          ? delta
          : (choices?.[0]?.delta?.content ?? delta?.text);
    this.provider ??= providerOf(message ?? response ?? chunk);
    const counts = Object.entries(usage ?? message?.usage ?? response?.usage ?? {});
    Object.assign(
      this.value.usage,
      Object.fromEntries(counts.filter(([, count]) => count !== null && count !== undefined)),
    );
    if (typeof text !== 'string') return;
    this.isCut ||= this.value.text.length > settings.maxValueLength;
    if (!this.isCut) this.value.text += text;
  }
}
