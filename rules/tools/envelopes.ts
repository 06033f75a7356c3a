import {
  asText,
  type Failure,
  failureOf,
  failureOfResult,
  isObject,
  type Json,
  parseContent,
  unwrapBlocks,
} from '../../trace/index.js';

/** A result without what MCP, a framework or a provider put around it. */
export interface Opened {
  payload: Json | undefined;
  /** Set when an envelope says that the call failed. */
  failure?: Failure;
}

const MOST_ENVELOPES = 6;
const MCP_KEYS = /^(?:content|isError|is_error|structured_?[cC]ontent|_?meta|status|toolUseId)$/;
const PYTHON_TOKEN = /'((?:[^'\\]|\\.)*)'|"(?:[^"\\]|\\.)*"|\b(?:True|False|None)\b/g;
const PYTHON_WORDS: Record<string, string> = { True: 'true', False: 'false', None: 'null' };
const LONGEST_PYTHON_VALUE = 4000;

export function openResult(result: Json | undefined): Opened {
  let payload = result;
  for (let depth = 0; depth < MOST_ENVELOPES; depth++) {
    const failure = flaggedFailure(payload);
    if (failure) return { payload, failure };
    const inner = contentOf(payload);
    if (inner === undefined || inner === payload) break;
    payload = parseContent(inner);
  }
  return { payload };
}

function flaggedFailure(value: Json | undefined): Failure | undefined {
  // As Python prints an MCP result.
  if (typeof value === 'string') return /^meta=.* is_?[eE]rror=True/s.test(value) ? failureOf(value) : undefined;
  if (!isObject(value)) return undefined;
  const { type } = value;
  if (value.isError === true || value.is_error === true) return failureOfResult(value);
  if (value.status === 'error' && Array.isArray(value.content)) return failureOfResult(unwrapBlocks(value.content));
  if (typeof type !== 'string') return undefined;
  if (type === 'error-text' || type === 'error-json') return failureOfResult(value.value);
  return /tool_?(?:result_)?error$/.test(type)
    ? failureOf(asText(value.error_code ?? value.message ?? type))
    : undefined;
}

function contentOf(value: Json | undefined): Json | undefined {
  if (typeof value === 'string') return /^\[?\{'/.test(value) ? fromPython(value) : undefined;
  if (Array.isArray(value)) return value.length === 1 ? value[0] : unwrapBlocks(value);
  if (!isObject(value)) return undefined;
  if (value.type === 'text' || value.type === 'json') return value.text ?? value.value;
  const keys = Object.keys(value);
  if (Array.isArray(value.content) && keys.every((key) => MCP_KEYS.test(key))) {
    return value.structuredContent ?? value.content;
  }
  return keys.length === 1 ? (value.result ?? value.output ?? value.response ?? value.text ?? value.json) : undefined;
}

/** Python frameworks record a dict as `str()` writes it. */
function fromPython(text: string): Json | undefined {
  if (text.length > LONGEST_PYTHON_VALUE) return undefined;
  const parsed = parseContent(
    text.replace(PYTHON_TOKEN, (token, quoted?: string) =>
      quoted === undefined ? (PYTHON_WORDS[token] ?? token) : JSON.stringify(quoted.replaceAll("\\'", "'")),
    ),
  );
  return typeof parsed === 'object' ? parsed : undefined;
}
