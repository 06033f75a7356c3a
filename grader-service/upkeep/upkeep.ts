import type { Logger } from 'pino';
import {
  bulkyPassedTraces,
  deleteOldTraces,
  dropShrunkBodies,
  locate,
  readCheckpoint,
  readState,
  type Store,
  writeShrunk,
  writeState,
} from '../../store/index.js';
import { planJobs } from '../grading/plan.js';
import { Workers } from '../grading/workers.js';
import type { LiveRules } from '../live-rules.js';

/** Ages in milliseconds. With neither, nothing is ever deleted. */
export interface UpkeepOptions {
  retain?: number;
  shrinkAfter?: number;
}

const SHRUNK_UNTIL = 'shrunk-until';
const HOUR_MS = 3_600_000;

/** Applies retention and shrinking now and then. It gives the function that stops it. */
export function startUpkeep(
  store: Store,
  rules: LiveRules,
  { retain, shrinkAfter }: UpkeepOptions,
  log: Logger,
): () => Promise<void> {
  if (retain === undefined && shrinkAfter === undefined) return async () => {};
  const pause = Math.max(1000, Math.min(HOUR_MS, (retain ?? HOUR_MS * 4) / 4, (shrinkAfter ?? HOUR_MS * 4) / 4));
  const workers = new Workers({ connection: store.upkeep, minThreads: 0, maxThreads: 1 });
  const ago = (ms: number): number => store.clock.now() - Math.round(ms * 1000);
  let stopped = false;
  const run = async (): Promise<void> => {
    try {
      if (retain !== undefined) await deleteOldTraces(store, ago(retain));
      if (shrinkAfter !== undefined) await shrinkPassedTraces(store, rules, workers, ago(shrinkAfter));
    } catch (error) {
      if (!stopped) log.error(`Upkeep failed, and will be tried again: ${(error as Error).message}`);
    }
    if (!stopped) timer = setTimeout(run, pause);
  };
  let timer = setTimeout(run, Math.min(pause, 60_000));
  return () => {
    stopped = true;
    clearTimeout(timer);
    return workers.close();
  };
}

// The copies are all stored before any original is emptied, so a run that is cut short loses nothing.
async function shrinkPassedTraces(store: Store, rules: LiveRules, workers: Workers, before: number): Promise<void> {
  const from = Number((await readState(store, SHRUNK_UNTIL)) ?? 0);
  const to = Math.min(before, (await readCheckpoint(store)) + 1);
  if (to <= from) return;
  let after = '';
  for (;;) {
    const ids = await bulkyPassedTraces(store, from, to, after);
    if (ids.length === 0) break;
    const quiet = (await locate(store.upkeep, ids)).filter((trace) => trace.stamps.every((stamp) => stamp < to));
    const alone = quiet.map((trace) => ({ ...trace, conversation: '' }));
    for (const job of await planJobs(store.upkeep, alone, 'these')) {
      const moment = { now: store.clock.now(), idle: 0 };
      await writeShrunk(store, await workers.run('shrinkTask', job, moment, { rules: rules.text }));
    }
    after = ids.at(-1) as string;
  }
  if (after) await dropShrunkBodies(store, from, to);
  await writeState(store, SHRUNK_UNTIL, String(to));
}
