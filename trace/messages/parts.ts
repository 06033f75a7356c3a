import { isObject } from '../json.js';
import type { Json, JsonObject } from '../types.js';
import { readApprovalPart } from './approvals.js';
import { callItem, type Item, resultItem } from './items.js';

/** The text of a part, null when it is a text part whose content was left out, and undefined for any other part. */
export function textOfPart(part: Json): string | null | undefined {
  if (typeof part === 'string') return part;
  if (!isObject(part) || part.thought === true) return undefined;
  const { type } = part;
  if (type === 'text' || type === 'input_text' || type === 'output_text' || type === 'refusal') {
    const text = part.text ?? part.content ?? part.refusal;
    return typeof text === 'string' ? text : null;
  }
  return type === undefined && typeof part.text === 'string' ? part.text : undefined;
}

/** A result given as content blocks is their text, or their one JSON value. Any other list is the tool's own data. */
export function unwrapBlocks(content: Json | undefined): Json | undefined {
  if (!Array.isArray(content) || content.length === 0) return content;
  const values: Json[] = [];
  for (const block of content) {
    if (!isObject(block)) return content;
    const bare = Object.keys(block).length === 1;
    const value = block.type === undefined ? (bare ? (block.json ?? block.text) : undefined) : textOfPart(block);
    if (value === undefined || value === null) return content;
    values.push(value);
  }
  if (values.length === 1) return values[0];
  return values.every((value) => typeof value === 'string') ? values.join('\n') : values;
}

/** Gemini takes only objects as results, so any other value arrives as `{ result }`. */
export function unwrapGeminiResult(response: Json | undefined): Json | undefined {
  return isObject(response) && 'result' in response && Object.keys(response).length === 1 ? response.result : response;
}

/** Adds the call or the result that a part holds, if it holds one. */
export function readToolPart(part: JsonObject, items: Item[]): void {
  switch (part.type) {
    case 'tool_call':
    case 'tool_use':
    case 'server_tool_call':
    case 'server_tool_use':
    case 'mcp_tool_use':
    case 'function_call':
    case 'custom_tool_call':
      items.push(
        callItem(
          part.call_id ?? part.id,
          part.name,
          part.arguments ?? part.input ?? part.args ?? part.server_tool_call,
        ),
      );
      break;
    case 'tool-call':
    case 'toolUse':
      items.push(callItem(part.toolCallId ?? part.toolUseId, part.toolName ?? part.name, part.input ?? part.args));
      break;
    case 'tool_call_response':
    case 'server_tool_call_response': {
      const value =
        'response' in part ? part.response : 'result' in part ? part.result : part.server_tool_call_response;
      items.push(resultItem(part.id, part.name, unwrapBlocks(value), false));
      break;
    }
    case 'tool-result':
    case 'tool-error':
      items.push(readVercelResult(part));
      break;
    case 'function_call_output':
    case 'custom_tool_call_output':
      items.push(resultItem(part.call_id, undefined, unwrapBlocks(part.output), false));
      break;
    case 'mcp_call':
    case 'web_search_call':
    case 'file_search_call':
    case 'code_interpreter_call':
      readHostedCall(part, items);
      break;
    case undefined:
      readUntypedPart(part, items);
      break;
    default:
      // Anthropic has one result type for each tool that it hosts.
      if (part.tool_use_id !== undefined) {
        items.push(resultItem(part.tool_use_id, undefined, unwrapBlocks(part.content ?? ''), part.is_error === true));
      } else readApprovalPart(part, items);
  }
}

function readVercelResult(part: JsonObject): Item {
  const output = part.output ?? part.result ?? part.error;
  const type = isObject(output) && typeof output.type === 'string' ? output.type : '';
  const failed = part.type === 'tool-error' || part.isError === true || type.startsWith('error-');
  if (isObject(output) && type === 'execution-denied') {
    return { ...resultItem(part.toolCallId, part.toolName, output.reason, false), denied: true };
  }
  const value = isObject(output) && type !== '' && 'value' in output ? unwrapBlocks(output.value) : output;
  return resultItem(part.toolCallId, part.toolName, value, failed);
}

/** The Responses API runs these itself, and reports the call and its end as one item. */
function readHostedCall(part: JsonObject, items: Item[]): void {
  const name = part.name ?? String(part.type).replace(/_call$/, '');
  const asked = part.approval_request_id ?? undefined;
  const isListed = asked !== undefined && items.some((item) => item.kind === 'call' && item.id === asked);
  const id = isListed ? asked : part.id;
  const call = callItem(id, name, part.arguments ?? part.action ?? part.queries ?? part.code);
  if (!isListed) items.push(asked === undefined ? call : { ...call, approval: { approved: true } });
  const value = part.error ?? part.output ?? part.results ?? part.outputs ?? undefined;
  items.push(resultItem(id, name, value, Boolean(part.error) || part.status === 'failed'));
}

/** Gemini and Bedrock name a part by its one key. */
function readUntypedPart(part: JsonObject, items: Item[]): void {
  const call = part.function_call ?? part.functionCall ?? part.toolUse;
  const response = part.function_response ?? part.functionResponse;
  const result = part.toolResult;
  if (isObject(call)) items.push(callItem(call.id ?? call.toolUseId, call.name, call.args ?? call.input ?? {}));
  else if (isObject(response)) {
    items.push(resultItem(response.id, response.name, unwrapGeminiResult(response.response), false));
  } else if (isObject(result)) {
    items.push(resultItem(result.toolUseId, undefined, unwrapBlocks(result.content), result.status === 'error'));
  }
}
