import type { Effect } from '../../trace/index.js';
import { type FunctionScope, perTrace } from './scope.js';
import { effectOf, lacks, timelineOf } from './timeline.js';
import { readToolName } from './tool-names.js';

/** A tool whose calls differ in their effect has none of its own. */
const effects = perTrace((trace): Map<unknown, Effect> => {
  const found = new Map<unknown, Effect>();
  for (const step of timelineOf(trace)) {
    const effect = effectOf(step);
    found.set(step.tool, (found.get(step.tool) ?? effect) === effect ? effect : 'unknown');
  }
  return found;
});

/** `$effect(tool)`: that of the step under test, else of the tool's calls in this trace, else of its name. */
export function effect(scope: FunctionScope, tool: unknown): Effect {
  const { step } = scope;
  if (!step || step.tool !== tool) return effects(scope.trace).get(tool) ?? readToolName(tool).effect;
  if (lacks(step, 'effect')) scope.unknown(`the effect of ${step.tool} is not known`);
  return effectOf(step);
}
