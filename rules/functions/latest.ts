import { isObject, type Step, type Trace } from '../../trace/index.js';
import { entryOf, type FunctionScope, perTrace } from './scope.js';
import {
  countBelow,
  doubtCall,
  doubtEarlierContent,
  doubtEarlierSteps,
  horizonOf,
  lacks,
  timelineOf,
} from './timeline.js';
import { meaningKey } from './values.js';

interface Sighting {
  index: number;
  object: Record<string, unknown>;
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
  if (newest) doubtSince(scope, newest.index);
  else doubtEarlierContent(scope);
  return newest?.object;
}

const resultGaps = perTrace((trace): Step[] => timelineOf(trace).filter((step) => lacks(step, 'result')));

/** A newer object could be in any result that is missing since the one that was found. */
function doubtSince(scope: FunctionScope, index: number): void {
  const gapped = resultGaps(scope.trace);
  const last = gapped[countBelow(gapped, horizonOf(scope)) - 1];
  if (last && last.index > index) scope.unknown(`the result of ${last.tool} is missing`);
  else if (index < 0 || scope.trace.gaps.includes('steps')) doubtEarlierSteps(scope);
}

function fieldIndex(trace: Trace, key: string, having: string): FieldIndex {
  const index: FieldIndex = { all: [], byValue: new Map() };
  const add = (value: unknown, sighting: Sighting): void => {
    const sightings = entryOf(index.byValue, meaningKey(value), () => []);
    // Within one result the outermost object wins: it is the record, and the inner ones only refer to it.
    for (const list of [index.all, sightings]) if (list.at(-1)?.index !== sighting.index) list.push(sighting);
  };
  for (const step of timelineOf(trace)) {
    if (step.status !== 'ok' || lacks(step, 'result')) continue;
    for (const object of objectsIn(step.result)) {
      if (Object.hasOwn(object, key) && Object.hasOwn(object, having)) add(object[key], { index: step.index, object });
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
const PARTIAL = '';

/** `$lastCall(tool, key, value)`: the newest earlier successful call of a tool with that argument. */
export function lastCall(scope: FunctionScope, tool: unknown, key: unknown, value: unknown): Step | undefined {
  if (typeof tool !== 'string' || typeof key !== 'string' || value === undefined) return undefined;
  const index = callIndex(scope.trace, tool, key);
  const [call, gapped] = [meaningKey(value), PARTIAL].map((meaning) => {
    const calls = index.get(meaning) ?? [];
    return calls[countBelow(calls, horizonOf(scope)) - 1];
  });
  if (gapped && (!call || gapped.index > call.index)) doubtCall(scope, gapped);
  else if (!call || call.index < 0 || scope.trace.gaps.includes('steps')) doubtEarlierSteps(scope);
  if (call) doubtCall(scope, call);
  return call;
}

function callIndex(trace: Trace, tool: string, key: string): Map<string, Step[]> {
  return entryOf(callIndexesOf(trace), `${tool}\n${key}`, () => {
    const index = new Map<string, Step[]>();
    for (const step of timelineOf(trace)) {
      if (step.tool !== tool || (step.status !== 'ok' && step.status !== 'unknown')) continue;
      const value = isObject(step.args) ? step.args[key] : undefined;
      entryOf(index, lacks(step, 'args') ? PARTIAL : meaningKey(value), () => []).push(step);
    }
    return index;
  });
}
