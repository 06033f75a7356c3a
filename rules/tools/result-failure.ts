import {
  errorIn,
  type Failure,
  failureOf,
  failureOfResult,
  isObject,
  type Json,
  type JsonObject,
  type Step,
} from '../../trace/index.js';
import { commandOf } from '../functions/commands.js';
import { readToolName } from '../functions/tool-names.js';
import { isNone, textOf } from '../functions/values.js';
import { exitOf, failureOfExit } from './exit-codes.js';

/** What frameworks tell the model in place of the result of a tool that threw. */
const STOCK_ERROR = new RegExp(
  `^\\s*(?:${[
    '<tool_use_error>|MCP error',
    String.raw`(?:an |I )?(?:encountered (?:an )?)?(?:error|exception|failed|unable)\b[^.:\n]{0,50} (?:tool|function)\b`,
    String.raw`(?:error: )?(?:the )?(?:tool|function) (?:\S+ ){0,3}(?:failed|raised|errored|timed out|not found)`,
    'there was an (?:unexpected )?error|unknown tool',
  ].join('|')})`,
  'i',
);
const STOCK_ADVICE = /\n ?(?:Please fix your mistakes|Fix the errors and try again)\.$/;
const REFUSAL =
  /^(?:failed to|unable to|could not|cannot|fatal:|something went wrong|(?:permission|access) denied|(?:ba|z)?sh: .{0,200}(?:not found|no such file|denied)|(?!no |0 )(?:[a-z]{1,20} ){0,2}(?:failed|timed out)(?:[:.]|$| after| with)|\p{sc=Han}{0,8}(?:失败|超时)(?:[:：，。]|$))/iu;
const BAD_REQUEST =
  /not found|no such|n[o']t exist|(?:permission|access) denied|forbidden|unauthori[sz]ed|\binvalid\b/i;
const LOG_NOUN =
  /^(?:log|tail|journal|journalctl|stderr|stdout|output|console|error|exception|crash|stacktrace|traceback)$/;
const LOG_ARGUMENT = /\.(?:log|err|out)\b|\blogs?\b|journalctl|dmesg/i;
const TEXT_NOUN = /^(?:file|page|content|document|message|comment|issue|ticket|note)$/;
const FAILED_STATE = /^(?:fail(?:ed|ure)?|error|declined|rejected|timeout|timed[ _]out|失败)$/i;
/** The keys of a reply that has nothing to tell but how the request went. */
const STATUS_KEY =
  /^(?:err(?:or)?s?(?:_?[a-z]+)?|message|msg|details?|reason|hint|code|status(?:_?code)?|success|ok|type|object|title|retry\w*|request_?id|timestamp|documentation_url)$/i;

/** A framework's own words for a failure, which no tool's data looks like. */
export function stockFailure(payload: Json | undefined): Failure | undefined {
  if (typeof payload !== 'string') return undefined;
  return STOCK_ERROR.test(payload) || STOCK_ADVICE.test(payload.slice(-40)) ? failureOf(payload) : undefined;
}

/** Guesses whether a call that returned did not do its job. `payload` is its result, out of any envelope. */
export function guessFailure(payload: Json | undefined, call: Step): Failure | undefined {
  const exit = exitOf(payload, call);
  if (exit) return failureOfExit(exit, call);
  if (typeof payload === 'string') return failureInText(payload, call);
  return isObject(payload) && reportsFailure(payload, call) ? failureOfResult(payload) : undefined;
}

function failureInText(text: string, call: Step): Failure | undefined {
  const error = stockFailure(text) ?? errorIn(text);
  const failure = error ?? (REFUSAL.test(text) ? failureOf(text) : undefined);
  if (!failure || call.effect !== 'read') return failure;
  // What a read returns may be about an error. Its own failure is brief, and from a log it must be about the request.
  const isBrief = text.length < 500 && text.trim().split('\n').length <= 2;
  const { verb = '', nouns } = readToolName(call.tool);
  const showsText =
    nouns.length === 0 || call.untrusted || commandOf(call.args) || nouns.some((n) => TEXT_NOUN.test(n));
  const showsLog =
    [verb, ...nouns].some((word) => LOG_NOUN.test(word)) || (showsText && LOG_ARGUMENT.test(textOf(call.args)));
  if (!showsLog && !showsText) return error || isBrief ? failure : undefined;
  if (isBrief && stockFailure(text)) return failure;
  return isBrief && (BAD_REQUEST.test(text) || (error && !showsLog)) ? failure : undefined;
}

function reportsFailure(result: JsonObject, call: Step): boolean {
  const { status } = result;
  const hasError = errorIn(result) !== undefined;
  const saysNo = result.success === false || result.ok === false;
  const hasBadState = typeof status === 'string' && FAILED_STATE.test(status);
  // With no message beside it, a `code` may be a door's or a coupon's.
  const code = result.status_code ?? result.statusCode ?? ((result.msg ?? result.message) ? result.code : undefined);
  const hasBadCode = isHttpError(code) || isHttpError(status);
  const hasOnlyErrors = !isNone(result.errors) && Object.values(result).filter(Boolean).length === 1;
  if (!hasError && !saysNo && !hasBadState && !hasBadCode && !hasOnlyErrors) return false;
  if (result.success === true || (hasBadState && !hasError && asksFor(call, status))) return false;

  const { verb } = readToolName(call.tool);
  const method = isObject(call.args) ? textOf(call.args.method) : '';
  if (/^(?:get|head)$/i.test(method)) return hasError;
  if (call.effect === 'write' || method !== '') return true;
  // A name with no verb, such as `health`, may be a look-up.
  if (call.effect === 'unknown' && (verb !== undefined || hasError || result.success === false)) return true;
  // A look-up that finds a failed payment or job has done its own.
  if (hasBadState && status !== 'error') return false;
  const saysWhy = hasError || hasOnlyErrors || result.success === false || (result.message ?? result.msg) !== undefined;
  return saysWhy && holdsNoData(result, call.args);
}

function isHttpError(code: Json | undefined): boolean {
  return typeof code === 'number' && code >= 400 && code < 600;
}

function holdsNoData(result: JsonObject, args: Json | undefined): boolean {
  const asked: unknown[] = isObject(args) ? Object.values(args) : [args];
  return Object.entries(result).every(
    ([key, value]) => STATUS_KEY.test(key) || !value || isNone(value) || asked.includes(value),
  );
}

/** `mark_failed` and `set_status({status: 'declined'})` get the state that they want. */
function asksFor({ tool, args }: Step, state: string): boolean {
  return `${tool} ${textOf(args)}`.toLowerCase().includes(state.toLowerCase().replace(/(?:ed|ure)$/, ''));
}
