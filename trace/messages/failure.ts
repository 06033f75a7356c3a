import { asText, isObject } from '../json.js';
import type { Json } from '../types.js';
import { unwrapBlocks } from './parts.js';

export interface Failure {
  status: 'error' | 'timeout';
  error: string;
}

// "Error rate: 2%" and "Errors: none" are results, so the word alone is not enough.
const ERROR_TEXT = new RegExp(
  `^\\s*(?:${[
    String.raw`(?:[\w.]{0,80}(?:Error|Exception)|error|ERROR)(?: \d+| \[\w+\])?\s*(?:[:：(!]|- |$)`,
    String.raw`Error (?:executing|calling|running|invoking|occurred|while|when|during|in|from)\b`,
    'An error occurred',
    String.raw`Traceback \(most recent`,
    '<tool_use_error>',
    'MCP error',
    '错误[:：]',
  ].join('|')})`,
);
const TIMEOUT = /time_?out|\btimed?[ _-]out|timedout|deadline[ _]?exceeded|超时/i;
const TIMEOUT_SETTING =
  /(?:invalid|unknown|missing) \W?timeout|timeout\W? (?:must|should|is required|param|arg|option)/i;
const STACK = /\n(?:[\w.]{0,80}(?:Error|Exception)\b.*\n)?[ \t]+at \S|Traceback \(most recent/;

/** A failure with this message. `type` is the error's class or code, which may be all that shows a timeout. */
export function failureOf(message: string, type = ''): Failure {
  const stack = message.slice(0, 4096).search(STACK);
  const error = (stack > 0 ? message.slice(0, stack).trimEnd() : message) || type || 'error';
  // The frames of a Python traceback name functions and arguments; its last line names the error.
  const cause = stack === 0 ? error.slice(error.trimEnd().lastIndexOf('\n') + 1) : error;
  const timedOut = TIMEOUT.test(type) || (TIMEOUT.test(cause) && !TIMEOUT_SETTING.test(cause));
  return { status: timedOut ? 'timeout' : 'error', error };
}

/** The failure that a parsed result reports. `flagged` says that its message marks it as one. */
export function failureInResult(result: Json | undefined, flagged = false): Failure | undefined {
  if (typeof result === 'string') return flagged || ERROR_TEXT.test(result) ? failureOf(result) : undefined;
  if (isObject(result)) {
    const { error } = result;
    if (error !== true && error !== undefined && isFilled(error)) return failureOfValue(error, result.message);
    if (error === true || result.isError || result.is_error) {
      return failureOf(asText(result.message ?? unwrapBlocks(result.content) ?? result));
    }
  }
  return flagged ? failureOfValue(result ?? '') : undefined;
}

/** A failure given as text, or as an object with a message and a code. */
export function failureOfValue(error: Json, detail?: Json): Failure {
  if (!isObject(error) || typeof error.message !== 'string') {
    return failureOf(typeof detail === 'string' ? `${asText(error)}: ${detail}` : asText(error));
  }
  return failureOf(error.message, [error.name, error.type, error.code].filter(Boolean).join(' '));
}

function isFilled(value: Json): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}
