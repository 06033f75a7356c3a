import type { Case } from '../../cases/index.js';
import { digest, fits } from '../../cases/index.js';
import {
  assembleTrace,
  describeSpan,
  type Evidence,
  groupBy,
  type Json,
  readRecord,
  type Step,
  type Trace,
  toolCalls,
  withoutReasoning,
} from '../../trace/index.js';
import type { Call } from '../tools/toolbox.js';
import type { Attempt, Fingerprint } from '../types.js';
import type { Slot } from './trial-server.js';

export interface TrialFacts {
  task: string;
  start: number;
  durationMs: number;
  answer?: string;
  outcome?: Json;
}

/**
 * The harness's own log is the truth about tools, the task, the answer and the outcome. The agent's spans add what
 * the harness cannot see: tokens, the prompt, messages on the way, and tools that it did not serve.
 */
export function trialTrace(
  testCase: Case,
  { traceId, toolbox, evidence }: Slot,
  { task, start, durationMs, answer: printed, outcome }: TrialFacts,
): Pick<Attempt, 'trace' | 'unanswered' | 'observed'> {
  // An agent that ignores TRACEPARENT sends its spans under ids of its own.
  const exported = assembleIfAny(evidence.map((item) => (item.traceId === traceId ? item : { ...item, traceId })));
  const answer = printed && withoutReasoning(printed);
  const served = toolbox.calls.map(stepOf);
  const steps: Step[] = [
    ...(task ? [{ index: 0, kind: 'user' as const, text: task }] : []),
    ...mergeSteps(served, exported?.steps ?? []),
    ...(answer ? [{ index: 0, kind: 'assistant' as const, text: answer }] : []),
  ];
  for (const [index, step] of steps.entries()) step.index = index;

  const { context } = testCase;
  const past = testCase.history.length > 0 ? readRecord({ messages: testCase.history }, traceId).trace : undefined;
  const trace: Trace = {
    id: traceId,
    agent: context.agent ?? exported?.agent,
    service: context.service ?? exported?.service,
    environment: context.environment ?? exported?.environment,
    user: exported?.user,
    version: exported?.version,
    error: exported?.error,
    start,
    durationMs,
    input: task || past?.steps.findLast(({ kind }) => kind === 'user')?.text,
    output: answer || undefined,
    outcome,
    steps,
    tools: toolCalls(steps),
    tokens: exported?.tokens,
    models: [],
    usage: exported?.usage,
    scores: exported?.scores ?? {},
    attributes: { ...exported?.attributes, ...context.attributes },
    gaps: [],
    system: exported?.system ?? past?.system ?? context.system,
    toolDefinitions: exported?.toolDefinitions ?? toolbox.definitions,
    history: past?.steps.map(({ round: _, ...step }, at, all) => ({ ...step, index: at - all.length })),
  };
  for (const step of steps) if (step.kind !== 'user') step.agent ??= trace.agent;
  return {
    trace,
    unanswered: served.filter((_, at) => !toolbox.calls[at]?.reply).map(({ index }) => index),
    observed: fingerprintOf(exported, evidence),
  };
}

function assembleIfAny(evidence: Evidence[]): Trace | undefined {
  const entry = evidence.length > 0 ? assembleTrace(evidence, 'ended') : undefined;
  return entry?.gradable ? entry.trace : undefined;
}

/** The record reader decides the status, so that a reply means here what it means in live traffic. */
function stepOf({ tool, args, reply, round, durationMs }: Call): Step {
  if (!reply) return { index: 0, kind: 'tool', tool, args, round, status: 'unknown', gaps: ['result'] };
  const record = { trace: [{ tool, arguments: args, ...reply, ...('error' in reply && { status: 'error' }) }] };
  return { ...(readRecord(record, tool).trace.tools[0] as Step), round, durationMs };
}

/** What only a call's span can tell. */
function factsOfSpan({ spanId, callId, agent, approval, annotations }: Step): Partial<Step> {
  return { spanId, callId, agent, annotations, ...(approval?.approved && { approval }) };
}

/** Each served call takes the place of the span that tells of it. The spans' other steps follow the call before them. */
function mergeSteps(served: Step[], exported: Step[]): Step[] {
  const twins = new Map<Step, Step>();
  const waiting = groupBy(served, (step) => step.tool);
  for (const needsSameArgs of [true, false]) {
    for (const step of exported.filter((one) => one.kind === 'tool' && !twins.has(one))) {
      const candidates = waiting.get(step.tool) ?? [];
      const at = candidates.findIndex((call) => !needsSameArgs || fits(call.args ?? null, step.args));
      if (at >= 0) twins.set(step, candidates.splice(at, 1)[0] as Step);
    }
  }

  const following = new Map<Step | undefined, Step[]>([undefined, ...served].map((step) => [step, []]));
  const spanRounds = new Map<Step, number | undefined>();
  const lastCall = exported.findLastIndex(({ kind }) => kind === 'tool');
  let anchor: Step | undefined;
  for (const [at, step] of exported.entries()) {
    const twin = twins.get(step);
    spanRounds.set(twin ?? step, step.round);
    if (twin) anchor = Object.assign(twin, factsOfSpan(step));
    else if (step.kind === 'tool' || (step.kind === 'assistant' && at < lastCall && step.text)) {
      step.round = undefined;
      following.get(anchor)?.push(step);
    }
  }
  const merged = [...following].flatMap(([call, after]) => (call ? [call, ...after] : after));

  // Calls share a round when either the harness or the spans saw them together.
  let round = -1;
  let last: (number | undefined)[] = [];
  for (const step of toolCalls(merged)) {
    const own = [step.round, spanRounds.get(step)];
    if (!own.some((value, source) => value !== undefined && value === last[source])) round++;
    last = own;
    step.round = round;
  }
  return merged;
}

function fingerprintOf(exported: Trace | undefined, evidence: Evidence[]): Fingerprint {
  const models = evidence.flatMap((item) => (item.type === 'span' ? (describeSpan(item).model ?? []) : []));
  return {
    prompt: exported?.system && digest(exported.system),
    model: [...new Set(models)].sort().join(', ') || undefined,
    tools: exported?.toolDefinitions && digest(exported.toolDefinitions),
  };
}
