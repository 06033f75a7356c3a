import { type Connection, type Location, locateIndexed, turnsAround } from '../../store/index.js';
import { EARLIER_TURNS } from '../../trace/index.js';

/** As much work as one worker takes at once. */
export interface Job {
  /** Each trace to work on, with the earlier turns that it needs. */
  targets: Map<string, string[]>;
  /** The targets and those turns. */
  traces: Location[];
}

const JOB_BYTES = 8 * 2 ** 20;
// One turn more than rules see, so that a turn can tell when its history has been cut.
const REACH = EARLIER_TURNS + 1;

/** Groups traces into jobs. With `later-turns`, the turns that can see one of them become targets too. */
export async function planJobs(
  connection: Connection,
  given: Location[],
  scope: 'these' | 'later-turns',
  jobBytes = JOB_BYTES,
): Promise<Job[]> {
  const locations = new Map(given.map((location) => [location.traceId, location]));
  const targets = new Map<string, string[]>();
  const conversations = await turnsAround(connection, given, REACH);
  for (const turns of conversations) {
    const reach = scope === 'these' ? 0 : REACH;
    // Newest first: a trace stays pending until its own verdict is written, so a crash cannot strand the turns after it.
    for (let index = turns.length - 1; index >= 0; index--) {
      if (!turns.slice(Math.max(0, index - reach), index + 1).some((id) => locations.has(id))) continue;
      targets.set(turns[index] as string, turns.slice(Math.max(0, index - REACH), index));
    }
  }
  for (const { traceId } of given) if (!targets.has(traceId)) targets.set(traceId, []);
  const others = conversations.flat().filter((id) => !locations.has(id));
  for (const location of await locateIndexed(connection, others)) locations.set(location.traceId, location);

  const groups: Job['targets'][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const [id, earlier] of targets) {
    if (bytes > jobBytes) {
      groups.push(new Map());
      bytes = 0;
    }
    groups.at(-1)?.set(id, earlier);
    bytes += locations.get(id)?.bytes ?? 0;
  }
  return groups.map((group) => ({
    targets: group,
    traces: [...new Set([...group].flat(2))].flatMap((id) => locations.get(id) ?? []),
  }));
}
