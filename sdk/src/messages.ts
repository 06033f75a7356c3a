import { isPlainObject } from './serialize.js';

/** A message as the GenAI conventions spell it. */
export interface Message {
  role: string;
  parts: object[];
  finish_reason?: string;
}

export function textPart(content: string): object {
  return { type: 'text', content };
}

/** Reads the messages of OpenAI's two APIs, Anthropic's and the Vercel AI SDK. A string is one message of `role`. */
export function messagesOf(value: unknown, role: 'user' | 'assistant'): Message[] {
  if (typeof value === 'string') return [{ role, parts: [textPart(value)] }];
  return [value ?? []].flat().map((message) => {
    const { role: ownRole, type, content, parts, tool_calls: calls, tool_call_id: id } = Object(message);
    if (typeof id === 'string') return { role: 'tool', parts: [{ type: 'tool_call_response', id, response: content }] };
    if (!ownRole)
      return {
        role: type === 'function_call_output' ? 'tool' : role === 'user' && !type ? role : 'assistant',
        parts: partsOf(message),
      };
    return {
      role: ownRole === 'developer' ? 'system' : ownRole,
      parts: [...partsOf(content ?? parts), ...partsOf(calls)],
    };
  });
}

export function partsOf(content: unknown): object[] {
  return [content ?? []].flat().map((part) => {
    if (typeof part === 'string') return textPart(part);
    const block = Object(part);
    switch (block.type) {
      case 'text':
      case 'input_text':
      case 'output_text':
        return textPart(block.text ?? block.content);
      case 'function':
        return { type: 'tool_call', id: block.id, name: block.function?.name, arguments: block.function?.arguments };
      case 'function_call':
        return { type: 'tool_call', id: block.call_id, name: block.name, arguments: block.arguments };
      case 'tool_use':
      case 'tool-call':
        return {
          type: 'tool_call',
          id: block.id ?? block.toolCallId,
          name: block.name ?? block.toolName,
          arguments: block.input,
        };
      case 'function_call_output':
      case 'tool-result':
        return {
          type: 'tool_call_response',
          id: block.call_id ?? block.toolCallId,
          response: block.output?.value ?? block.output,
        };
      case 'tool_result':
        return {
          type: 'tool_call_response',
          id: block.tool_use_id,
          response: block.is_error ? { error: block.content } : block.content,
        };
      case 'tool_call':
      case 'tool_call_response':
        return block;
      default:
        // Images, audio and hidden reasoning are large, and no rule reads them.
        return { type: String(block.type ?? 'unknown') };
    }
  });
}

export function isMessageList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.some((item) => isPlainObject(item) && 'role' in item);
}
