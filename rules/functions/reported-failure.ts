import { isObject, type Step } from '../../trace/index.js';
import { readToolName } from './tool-names.js';
import { textOf } from './values.js';

const FAILED_STATE = /^(?:fail(?:ed|ure)?|error|declined|失败)$/i;
const COMPLAINT = /fail|error|fatal|denied|not found|no such/i;
const REFUSAL =
  /^(?:failed to|unable to|could not|cannot|fatal:|(?:permission|access) denied|(?!no )(?:[a-z]{1,20} ){0,2}(?:failed|timed out)(?:[:.]|$| after)|\p{sc=Han}{0,8}(?:失败|超时)(?:[:：，。]|$))/iu;
const OUTPUT_LENGTH = 2000;

const isHttpError = (code: unknown): boolean => typeof code === 'number' && code >= 400 && code < 600;

/** Whether a call ended `ok` with a result, such as `{"success": false}`, which says that it did not do its job. */
export function reportsFailure(step: Step): boolean {
  const { result } = step;
  if (step.status !== 'ok') return false;
  if (typeof result === 'string') return readToolName(step.tool).effect === 'write' && REFUSAL.test(result);
  if (!isObject(result)) return false;
  const exitCode = result.exit_code ?? result.exitCode ?? result.returncode;
  // `grep` and `diff` exit with 1 when all is well, so the output must complain too.
  if (typeof exitCode === 'number' && exitCode !== 0) {
    const output = [result.stderr, result.stdout, result.output].map((text) => textOf(text).slice(-OUTPUT_LENGTH));
    return readToolName(step.tool).effect !== 'read' && COMPLAINT.test(output.join('\n'));
  }
  const { status } = result;
  // With no message beside it, a `code` may be a door's or a coupon's.
  const code = (result.msg ?? result.message) && result.code;
  const saysSo =
    result.success === false ||
    result.ok === false ||
    (Array.isArray(result.errors) && result.errors.length > 0 && Object.values(result).filter(Boolean).length === 1) ||
    isHttpError(result.status_code ?? result.statusCode ?? code ?? status) ||
    (typeof status === 'string' && FAILED_STATE.test(status) && !asksFor(step, status));
  if (!saysSo || result.success === true) return false;
  const method = isObject(step.args) ? textOf(step.args.method) : '';
  if (/^(?:get|head|post|put|patch|delete)$/i.test(method)) return !/get|head/i.test(method);
  // A look-up that finds a failed payment has done its job, and a name with no verb may be a look-up.
  const { effect, verb } = readToolName(step.tool);
  return effect === 'write' || (effect === 'unknown' && verb !== undefined);
}

/** `mark_failed` and `set_status({status: 'declined'})` get the state that they want. */
function asksFor({ tool, args }: Step, state: string): boolean {
  return `${tool} ${textOf(args)}`.toLowerCase().includes(state.toLowerCase().replace(/(?:ed|ure)$/, ''));
}
