import type { Trace } from '../../trace/index.js';
import { cached, type FunctionScope } from './scope.js';
import { countBelow, doubtEarlierContent, horizonOf, lacks, timelineOf } from './timeline.js';
import { isRecord, meaningKey } from './values.js';

/** With no `object`: a call that asked about the value, and whose result is missing. */
interface Sighting {
  index: number;
  object?: Record<string, unknown>;
}

interface FieldIndex {
  all: Sighting[];
  byValue: Map<string, Sighting[]>;
}

const indexesOf = cached((_: Trace) => new Map<string, FieldIndex>());

/** `$latest(key, value?, having?)`: the newest object with that field in an earlier successful result. */
export function latest(scope: FunctionScope, ...args: unknown[]): unknown {
  const [key, value, having] = args;
  if (typeof key !== 'string' || (args.length > 1 && value === undefined)) return undefined;
  const index = fieldIndex(scope.trace, key, typeof having === 'string' ? having : key);
  const sightings = (value === undefined ? index.all : index.byValue.get(meaningKey(value))) ?? [];
  const newest = sightings[countBelow(sightings, horizonOf(scope)) - 1];
  if (!newest?.object) doubtEarlierContent(scope);
  return newest?.object;
}

function fieldIndex(trace: Trace, key: string, having: string): FieldIndex {
  const indexes = indexesOf(trace);
  const name = `${key}\n${having}`;
  const known = indexes.get(name);
  if (known) return known;

  const index: FieldIndex = { all: [], byValue: new Map() };
  const add = (value: unknown, sighting: Sighting): void => {
    const meaning = meaningKey(value);
    const sightings = index.byValue.get(meaning) ?? [];
    index.byValue.set(meaning, sightings);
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
  indexes.set(name, index);
  return index;
}

/** Outermost first. */
function objectsIn(value: unknown): Record<string, unknown>[] {
  const queue = [value];
  for (const item of queue) {
    if (typeof item !== 'object' || item === null) continue;
    for (const child of Object.values(item)) if (typeof child === 'object') queue.push(child);
  }
  return queue.filter(isRecord);
}
