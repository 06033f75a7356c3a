import { isObject, type Step, type Trace } from '../../trace/index.js';
import { entryOf, type FunctionScope, perTrace } from './scope.js';
import { countBelow, doubtEarlierContent, doubtEarlierSteps, horizonOf, lacks, timelineOf } from './timeline.js';
import { meaningKey } from './values.js';

/** With no `object`: a call that asked about the value, and whose result is missing. */
interface Sighting {
  index: number;
  object?: Record<string, unknown>;
}

interface FieldIndex {
  all: Sighting[];
  byValue: Map<string, Sighting[]>;
}

const indexesOf = perTrace(() => new Map<string, FieldIndex>());

/** `$latest(key, value?, having?)`: the newest object with that field in an earlier successful result. */
export function latest(scope: FunctionScope, ...args: unknown[]): unknown {
  const [key, value, having] = args;
  if (typeof key !== 'string' || (args.length > 1 && value === undefined)) return undefined;
  const second = typeof having === 'string' ? having : key;
  const index = entryOf(indexesOf(scope.trace), `${key}\n${second}`, () => fieldIndex(scope.trace, key, second));
  const sightings = (value === undefined ? index.all : index.byValue.get(meaningKey(value))) ?? [];
  const newest = sightings[countBelow(sightings, horizonOf(scope)) - 1];
  if (!newest?.object) doubtEarlierContent(scope);
  return newest?.object;
}

function fieldIndex(trace: Trace, key: string, having: string): FieldIndex {
  const index: FieldIndex = { all: [], byValue: new Map() };
  const add = (value: unknown, sighting: Sighting): void => {
    const sightings = entryOf(index.byValue, meaningKey(value), () => []);
    // Within one result the outermost object wins: it is the record, and the inner ones only refer to it.
    for (const list of [index.all, sightings]) if (list.at(-1)?.index !== sighting.index) list.push(sighting);
  };
  for (const step of timelineOf(trace)) {
    if (step.status !== 'ok') continue;
    const missing = lacks(step, 'result');
    for (const object of objectsIn(missing ? step.args : step.result)) {
      if (!Object.hasOwn(object, key)) continue;
      if (missing) add(object[key], { index: step.index });
      else if (Object.hasOwn(object, having)) add(object[key], { index: step.index, object });
    }
  }

  return index;
}

/** Outermost first. */
function objectsIn(value: unknown): Record<string, unknown>[] {
  const queue = [value];
  for (const item of queue) {
    if (typeof item !== 'object' || item === null) continue;
    for (const child of Object.values(item)) if (typeof child === 'object') queue.push(child);
  }
  return queue.filter(isObject);
}

const callIndexesOf = perTrace(() => new Map<string, Map<string, Step[]>>());
const ARGS_MISSING = '';

/** `$lastCall(tool, key, value)`: the newest earlier successful call of a tool with that argument. */
export function lastCall(scope: FunctionScope, tool: unknown, key: unknown, value: unknown): Step | undefined {
  if (typeof tool !== 'string' || typeof key !== 'string' || value === undefined) return undefined;
  const index = callIndex(scope.trace, tool, key);
  const [call, gapped] = [meaningKey(value), ARGS_MISSING].map((meaning) => {
    const calls = index.get(meaning) ?? [];
    return calls[countBelow(calls, horizonOf(scope)) - 1];
  });
  if (gapped && (!call || gapped.index > call.index)) scope.unknown(`the arguments of ${tool} are missing`);
  else if (!call) doubtEarlierSteps(scope);
  return call;
}

function callIndex(trace: Trace, tool: string, key: string): Map<string, Step[]> {
  return entryOf(callIndexesOf(trace), `${tool}\n${key}`, () => {
    const index = new Map<string, Step[]>();
    for (const step of timelineOf(trace)) {
      if (step.tool !== tool || step.status !== 'ok') continue;
      const value = isObject(step.args) ? step.args[key] : undefined;
      entryOf(index, lacks(step, 'args') ? ARGS_MISSING : meaningKey(value), () => []).push(step);
    }
    return index;
  });
}
