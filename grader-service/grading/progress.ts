/** Shared between a worker and its supervisor, so that a hang or a crash can be laid at one trace's door. */
export type Progress = Int32Array<SharedArrayBuffer>;

const BEATS = 0;
const CURRENT = 1;

export function createProgress(): Progress {
  const progress = new Int32Array(new SharedArrayBuffer(8));
  progress[CURRENT] = -1;
  return progress;
}

/** `index` is the trace's place in its job; -1 between traces. */
export function markWorkingOn(progress: Progress, index: number): void {
  Atomics.store(progress, CURRENT, index);
  Atomics.add(progress, BEATS, 1);
}

export function readProgress(progress: Progress): { beats: number; index: number } {
  return { beats: Atomics.load(progress, BEATS), index: Atomics.load(progress, CURRENT) };
}
