import { asText, isObject } from '../json.js';
import {
  addGap,
  type Failure,
  failureOfResult,
  failureOfValue,
  isDenial,
  label,
  parseContent,
  readAnnotations,
  stopsShort,
  textStep,
  toolStep,
  withoutReasoning,
} from '../messages/index.js';
import {
  type Approval,
  EFFECTS,
  type Json,
  type JsonObject,
  STEP_STATUSES,
  type Step,
  type StepStatus,
} from '../types.js';
import { lastReply, listOf, oneOf, type Timeline } from './fields.js';

const STATUS_SPELLINGS: [StepStatus, RegExp][] = [
  ['ok', /^(?:ok|success(?:ful)?|succeeded|completed?|done|true|2\d\d)$/],
  ['timeout', /^(?:timed?[ _-]?out|408|504)$/],
  ['denied', /^(?:denied|not[ _-]approved)$/],
  ['waiting', /^(?:waiting|(?:awaiting|pending|needs)[ _-]approval)$/],
  ['error', /^(?:.*error|fail(?:ed|ure)?|.*denied|forbidden|rejected|not[ _-]found|false|[45]\d\d)$/],
  ['unknown', /^(?:unknown|pending|running)$/],
];

export function readStepList(record: JsonObject): Timeline {
  const steps = readSteps(record.trace, 'trace');
  const task = textOf(record.task ?? record.input);
  const answer = replyOf(record.answer ?? record.output);
  const first = steps[0];
  const last = steps.at(-1);
  if (task !== undefined && !(first?.kind === 'user' && first.text === task)) steps.unshift(textStep('user', task));
  if (answer && !(last?.kind === 'assistant' && last.text === answer)) steps.push(textStep('assistant', answer));
  return { steps, input: steps.find((step) => step.kind === 'user')?.text, output: answer ?? lastReply(steps) };
}

export function readSteps(list: Json | undefined, field: string): Step[] {
  let round = -1;
  let previousRound: Json | undefined;
  return listOf(list, field).map((written, at) => {
    const place = `step ${at + 1} of "${field}"`;
    if (!isObject(written)) throw new Error(`${place} must be an object, such as {"tool": "query_order"}`);
    const step = written.tool === undefined ? readSpeech(written, place) : readCall(written, place);
    const gaps = listOf(written.gaps, 'gaps').map((gap) =>
      oneOf(gap, ['args', 'result', 'text', 'approval', 'effect'] as const, `"gaps" of ${place}`),
    );
    if (gaps.length > 0) step.gaps = gaps;
    const agent = label(written.agent);
    if (agent !== undefined) step.agent = agent;
    if (step.kind !== 'tool') return step;
    // Rounds are numbered anew, so that a written one cannot collide with that of a call which has none.
    if (written.round === undefined || written.round === null || written.round !== previousRound) round++;
    previousRound = written.round;
    step.round = round;
    return step;
  });
}

function readSpeech(written: JsonObject, place: string): Step {
  if (written.user !== undefined) return textStep('user', textOf(written.user));
  if (written.assistant !== undefined) return textStep('assistant', replyOf(written.assistant));
  const kind = written.kind ?? written.role;
  if (kind !== 'user' && kind !== 'assistant') throw new Error(`${place} needs "tool", "user" or "assistant"`);
  return textStep(kind, (kind === 'user' ? textOf : replyOf)(written.text ?? written.content));
}

function readCall(written: JsonObject, place: string): Step {
  const name = label(written.tool);
  if (name === undefined) throw new Error(`"tool" of ${place} must be the tool's name`);
  const status = statusOf(written.status, place);
  const result = parseContent(written.result);
  const approval =
    approvalOf(written.approval) ??
    (status === 'denied' || isDenial(result) || isDenial(written.error) ? { approved: false } : undefined);
  const step = toolStep({
    name,
    id: label(written.callId),
    args: parseContent(written.arguments ?? written.args) ?? {},
    // A writer who leaves the result out has not lost it: only an unknown status, or "gaps", says so.
    result: result === undefined && status !== 'unknown' ? null : result,
    ended: status !== 'unknown' && status !== 'waiting',
    approval,
    isHeld: status === 'waiting',
    failure: failureOfStep(written.error, result, status),
  });
  if (result === undefined) delete step.result;
  // A call may have run although it was refused.
  const isStated = written.status !== undefined && written.status !== null;
  if (status === 'denied' || (isStated && approval && written.approval !== undefined)) step.status = status;
  if (step.status === 'error' && approval?.approved === false) step.status = 'denied';
  if (stopsShort(result)) addGap(step, 'result');
  // An approval that is written in words of the writer's own is neither a yes nor a no.
  if (written.approval && !step.approval) step.gaps = [...(step.gaps ?? []), 'approval'];
  const annotations = readAnnotations(written.annotations);
  if (annotations) step.annotations = annotations;
  const effect = EFFECTS.find((one) => one === label(written.effect)?.toLowerCase());
  if (effect) step.annotations = { ...annotations, effect };
  if (typeof written.durationMs === 'number') step.durationMs = written.durationMs;
  return step;
}

function approvalOf(written: Json | undefined): Approval | undefined {
  if (written === undefined || written === null) return undefined;
  const { approved, by } = isObject(written) ? written : { approved: written, by: undefined };
  if (typeof approved !== 'boolean') return undefined;
  return label(by) === undefined ? { approved } : { approved, by: label(by) };
}

function failureOfStep(error: Json | undefined, result: Json | undefined, status: StepStatus): Failure | undefined {
  const flagged = status === 'error' || status === 'timeout' || error === true;
  const failure = error && error !== true ? failureOfValue(error) : flagged ? failureOfResult(result) : undefined;
  if (status !== 'timeout' || !failure) return failure;
  return { status, error: failure.error === 'error' ? 'timeout' : failure.error };
}

function statusOf(written: Json | undefined, place: string): StepStatus {
  if (written === undefined || written === null) return 'ok';
  const word = asText(written).trim().toLowerCase();
  const spelled = STATUS_SPELLINGS.find(([, spelling]) => spelling.test(word));
  return spelled?.[0] ?? oneOf(written, STEP_STATUSES, `"status" of ${place}`);
}

function textOf(value: Json | undefined): string | undefined {
  return value === undefined || value === null ? undefined : asText(value);
}

function replyOf(value: Json | undefined): string | undefined {
  const text = textOf(value);
  return text && withoutReasoning(text);
}
