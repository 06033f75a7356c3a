import { isDeepStrictEqual } from 'node:util';
import { append } from '../groups.js';
import { asHistory } from '../messages/index.js';
import type { Step, Trace } from '../types.js';
import { compareText } from './evidence-set.js';
import { settle, sinceRequest } from './settle.js';

/** How many earlier turns of a conversation a turn's `history` draws on. */
export const EARLIER_TURNS = 20;

/** How many calls of one tool are compared with a mention of it, which keeps a long conversation linear. */
const CANDIDATES = 64;

/** Gives each trace the steps of the turns before it, merged with its own message history. The order is kept. */
export function linkTurns(traces: readonly Trace[]): Trace[] {
  const conversations = new Map<string, Trace[]>();
  for (const trace of traces) {
    if (trace.conversationId === undefined) continue;
    const key = JSON.stringify([trace.service, trace.conversationId]);
    append(conversations, key, trace);
  }
  const linked = new Map<Trace, Trace>();
  for (const turns of conversations.values()) {
    turns.sort((a, b) => a.start - b.start || compareText(a.id, b.id));
    let seen: Trace[] = [];
    let open: Step[] = [];
    for (const [at, given] of turns.entries()) {
      const { trace: turn, settled } = settle(given, turns[at - 1]?.id === given.id ? [] : open);
      if (settled.length > 0) {
        seen = seen.map((one) => ({ ...one, steps: one.steps.filter((step) => !settled.includes(step)) }));
      }
      const earlier = seen.filter(({ id }) => id !== turn.id);
      if (earlier.length > 0) linked.set(given, withHistory(turn, earlier, at > EARLIER_TURNS));
      seen = [...seen.slice(1 - EARLIER_TURNS), turn];
      open = [...open, ...turn.tools.filter(({ status }) => status === 'waiting')].slice(-CANDIDATES);
    }
  }
  return traces.map((trace) => linked.get(trace) ?? trace);
}

function withHistory(turn: Trace, earlier: readonly Trace[], hasOlderTurns: boolean): Trace {
  // The latest message history holds whatever the ones before it did.
  const all = [...earlier, turn];
  const teller = Math.max(
    all.findLastIndex(({ history }) => history),
    0,
  );
  const stepsOf = (turns: readonly Trace[]): Step[] => turns.flatMap(({ steps }) => steps);
  const steps = merge(stepsOf(earlier.slice(0, teller)), all[teller]?.history ?? []);
  const trace = { ...turn, history: asHistory([...steps, ...stepsOf(earlier.slice(teller))]) };
  if (turn.resumes !== undefined) trace.resumes = sinceRequest(trace.history);
  if (hasOlderTurns || earlier.some(({ gaps, continues }) => gaps.includes('steps') && !continues))
    trace.historyIncomplete = true;
  return trace;
}

function keyOf(step: Step): string | undefined {
  return step.kind === 'tool' ? step.tool : step.text;
}

/** Each step once. A mention that is not among the stored steps goes before the next mention that is. */
function merge(stored: Step[], mentions: readonly Step[]): Step[] {
  if (mentions.length === 0) return stored;
  const positions = new Map<string | undefined, number[]>();
  stored.forEach((step, at) => {
    const key = keyOf(step);
    append(positions, key, at);
  });
  const before = new Map<number, Step[]>();
  let next = stored.length;
  // From the end, since both lists reach up to this turn but either may start later than the other.
  for (const mention of mentions.toReversed()) {
    const at = takeMatch(positions.get(keyOf(mention)) ?? [], stored, mention);
    if (at === undefined) append(before, next, mention);
    else {
      stored[at] = completed(stored[at] as Step, mention);
      next = at;
    }
  }
  const merged: Step[] = [];
  for (let at = 0; at <= stored.length; at++) {
    for (const mention of before.get(at)?.reverse() ?? []) merged.push(mention);
    if (at < stored.length) merged.push(stored[at] as Step);
  }
  return merged;
}

function takeMatch(positions: number[], stored: readonly Step[], mention: Step): number | undefined {
  const candidates = positions.slice(-CANDIDATES);
  const find = (fits: (step: Step) => boolean): number | undefined =>
    candidates.findLast((at) => stored[at]?.kind === mention.kind && fits(stored[at]));
  const hasId = (step: Step): boolean => step.callId === mention.callId;
  const hasArgs = (step: Step): boolean => isDeepStrictEqual(step.args, mention.args);
  const lacksArgs = (step: Step): boolean => Boolean(step.gaps?.includes('args') || mention.gaps?.includes('args'));
  const lacksId = (step: Step): boolean => step.callId === undefined || mention.callId === undefined;
  const at =
    find((step) => hasId(step) && hasArgs(step)) ??
    find((step) => (lacksId(step) ? hasArgs(step) || lacksArgs(step) : hasId(step)));
  if (at !== undefined) positions.splice(positions.lastIndexOf(at), 1);
  return at;
}

/** A call whose result came after its trace had ended is completed by the prompt that carries the result. */
function completed(step: Step, mention: Step): Step {
  if (step.status === 'waiting' && mention.status !== 'unknown') return { ...step, ...mention };
  if (step.kind !== 'tool' || !step.gaps) return step;
  const { gaps, ...merged } = step;
  const supplies = (field: 'args' | 'result'): boolean => gaps.includes(field) && !mention.gaps?.includes(field);
  if (supplies('args') && mention.args !== undefined) merged.args = mention.args;
  if (supplies('result') && mention.result !== undefined) merged.result = mention.result;
  if (mention.status && (step.status === 'unknown' || (step.status === 'ok' && mention.error !== undefined))) {
    merged.status = mention.status;
    if (mention.error !== undefined) merged.error = mention.error;
  }
  const left = gaps.filter((gap) => (gap !== 'args' && gap !== 'result') || !supplies(gap));
  return left.length > 0 ? { ...merged, gaps: left } : merged;
}
