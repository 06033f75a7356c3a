import type { Step } from '../../trace/index.js';
import { perTrace } from './scope.js';
import { effectOf, inParallel, timelineOf } from './timeline.js';

/** An agent at work, and its newest calls, any of which may have started the agent that acts next. */
interface Frame {
  agent: string | undefined;
  calls: Step[];
}

/**
 * For each call that a sub-agent may have worked under, a place on the timeline just after that work. A call stands
 * where it began, so its result can repeat what later steps found.
 */
export const returnsOf = perTrace((trace): Map<Step, number> => {
  const returns = new Map<Step, number>();
  const frames: Frame[] = [];
  const depths = new Map<string | undefined, number>();
  const returnTo = (depth: number, place: number): void => {
    while (frames.length > depth + 1) {
      depths.delete(frames.pop()?.agent);
      for (const call of frames.at(-1)?.calls.splice(0) ?? []) returns.set(call, place);
    }
  };
  const timeline = timelineOf(trace);
  for (const step of timeline) {
    if (step.kind === 'user') continue;
    const { agent } = step;
    if (!depths.has(agent)) depths.set(agent, frames.push({ agent, calls: [] }) - 1);
    returnTo(depths.get(agent) as number, step.index - 0.5);
    const { calls } = frames.at(-1) as Frame;
    const last = calls.at(-1);
    // Where no rounds are recorded, calls that may do anything may also have run side by side.
    const isBeside = last && (inParallel(last, step) || (last.round === undefined && effectOf(last) === 'unknown'));
    if (step.kind !== 'tool' || !isBeside) calls.length = 0;
    if (step.kind === 'tool') calls.push(step);
  }
  returnTo(0, (timeline.at(-1)?.index ?? 0) + 0.5);
  return returns;
});
