import { STATUS_CODES } from 'node:http';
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
import { readToolName } from '../functions/tool-names.js';
import { forEachLeaf, isNone, textOf } from '../functions/values.js';

const FAILED_STATE =
  /^(?:fail(?:ed|ure)?|error|declined|rejected|denied|forbidden|unauthori[sz]ed|timeout|timed[ _]out|失败)$/i;
const HELD_STATE =
  /^(?:(?:pending|awaiting|needs|requires|waiting[ _-]for)[ _-](?:approval|confirmation)|(?:approval|confirmation)[ _-](?:required|pending|needed)|待审批)$/i;
/** The keys of a reply that has nothing to tell but how the request went. */
const STATUS_KEY =
  /^(?:err(?:or)?s?(?:_?[a-z]+)?|message|msg|details?|reason|hint|code|status(?:_?code)?|success(?:ful)?|ok|type|object|title|retry\w*|(?:request|trace)_?id|timestamp|documentation_url|jsonrpc|extensions)$/i;
/** The verbs of tools whose job is to bring a bad state about. */
const VERBS_OF_STATES = new Map(
  Object.entries({ failed: 'fail', declined: 'decline', rejected: 'reject', denied: 'deny' }),
);

/** The failure that an object reports of its own call, unlike one that it only tells about. */
export function failureInRecord(result: JsonObject, call: Step): Failure | undefined {
  const { Error: fault } = result;
  // As AWS's clients give it.
  if (isObject(fault) && typeof fault.Code === 'string') return failureOf(`${fault.Code}: ${textOf(fault.Message)}`);
  return reportsFailure(result, call) ? failureOfResult(result) : undefined;
}

/** Whether a call that would change something says that it has only been put to a person. */
export function isHeld({ status }: JsonObject, call: Step): boolean {
  if (call.effect === 'read' || typeof status !== 'string' || !HELD_STATE.test(status)) return false;
  return !/approval/i.test(call.tool ?? '') && !asksFor(call, status);
}

function reportsFailure(result: JsonObject, call: Step): boolean {
  const { status } = result;
  const message = result.message ?? result.msg ?? result.errmsg;
  const errcode = result.errcode ?? result.errCode;
  const hasError = errorIn(result) !== undefined || (errcode !== undefined && Boolean(Number(errcode)));
  const saysFailed = result.success === false || result.successful === false;
  const saysNo = saysFailed || result.ok === false;
  const hasBadState = typeof status === 'string' && FAILED_STATE.test(status) && !asksFor(call, status);
  // With no message beside it, a `code` may be a door's or a coupon's.
  const code = [result.status_code, result.statusCode, status, message ? result.code : undefined].find(isHttpError);
  const hasOnlyErrors = reportsOnlyErrors(result);
  if (!hasError && !saysNo && !hasBadState && code === undefined && !hasOnlyErrors) return false;
  if (result.success === true) return false;
  if ((saysNo && hasError) || hasOnlyErrors || isStockHttpError(result, code)) return true;

  const { verb } = readToolName(call.tool);
  const method = isObject(call.args) ? textOf(call.args.method) : '';
  if (/^(?:get|head)$/i.test(method)) return hasError;
  if (call.effect === 'write' || method !== '') return true;
  // A name with no verb, such as `health`, may be a look-up.
  if (call.effect === 'unknown' && (verb !== undefined || hasError || saysFailed)) return true;
  // A look-up that finds a failed payment or job has done its own.
  if (hasBadState && status !== 'error') return false;
  return (hasError || saysFailed || message !== undefined) && holdsNoData(result, call.args);
}

function isHttpError(code: Json | undefined): boolean {
  return (typeof code === 'number' || typeof code === 'string') && /^[45]\d\d$/.test(String(code));
}

/** Web frameworks put the standard's own phrase beside the code, whatever else they add. */
function isStockHttpError({ error, title, message }: JsonObject, code: Json | undefined): boolean {
  const phrase = code === undefined ? undefined : STATUS_CODES[String(code)];
  return phrase !== undefined && [error, title, message].includes(phrase);
}

/** GraphQL gives null for each field that failed. A mutation may list its errors in its own field. */
function reportsOnlyErrors(result: JsonObject): boolean {
  const { errors, data } = result;
  const fields = isObject(data) ? Object.values(data) : [data];
  if (fields.some((field) => isObject(field) && !isNone(field.userErrors))) return true;
  if (!errors || isNone(errors) || !fields.every(isNone)) return false;
  return Object.entries(result).every(([key, value]) => !value || /^(?:errors|data|extensions)$/.test(key));
}

function holdsNoData(result: JsonObject, args: Json | undefined): boolean {
  const asked: unknown[] = isObject(args) ? Object.values(args) : [args];
  return Object.entries(result).every(
    ([key, value]) => STATUS_KEY.test(key) || !value || isNone(value) || asked.includes(value),
  );
}

/** `mark_failed`, `decline_invite` and `set_status({status: 'declined'})` get the state that they want. */
function asksFor({ tool = '', args }: Step, given: string): boolean {
  const state = given.toLowerCase();
  const words = tool
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
  if (words.includes(VERBS_OF_STATES.get(state) ?? '-')) return true;
  if (words.includes(state) && words.some((word) => /^(?:mark|set|flag)$/.test(word))) return true;
  let isGiven = false;
  forEachLeaf(args, (leaf) => {
    const value = String(leaf).toLowerCase();
    isGiven ||= value === state || value === VERBS_OF_STATES.get(state);
  });
  return isGiven;
}
