import { setImmediate } from 'node:timers/promises';
import { sizeOf } from '../formats/index.js';
import type { Evidence } from '../trace/index.js';
import { BATCH_LIMITS } from './limits.js';
import { busy } from './refusal.js';
import type { Sink } from './sink.js';

export interface Batcher extends Sink {
  /** Resolves once everything accepted so far is written, or has failed. */
  drain(): Promise<void>;
  /** Pieces of evidence accepted and not yet written. */
  readonly queued: number;
}

/** One caller's evidence, or as much of it as fits a batch. */
interface Part {
  evidence: Evidence[];
  bytes: number;
  resolve(): void;
  reject(error: unknown): void;
}

const OWN_WRITE_BYTES = 2 ** 17;

/** Group commit: writes at once when the sink is idle, and gathers what arrives meanwhile into the next write. */
export function createBatcher(sink: Sink, options: Partial<typeof BATCH_LIMITS> = {}): Batcher {
  const { batchBytes, queueBytes } = { ...BATCH_LIMITS, ...options };
  const waiting: Part[] = [];
  let [queued, queuedBytes] = [0, 0];
  const writers = new Set<Promise<void>>();

  function enqueue(evidence: Evidence[], bytes: number): Promise<void> {
    queued += evidence.length;
    queuedBytes += bytes;
    // A second writer lets one batch be prepared while another is stored. Small requests are better off gathered.
    if (writers.size === 0 || (writers.size === 1 && bytes >= OWN_WRITE_BYTES)) {
      const writer: Promise<void> = run(() => writers.delete(writer));
      writers.add(writer);
    }
    return new Promise<void>((resolve, reject) => waiting.push({ evidence, bytes, resolve, reject })).finally(() => {
      queued -= evidence.length;
      queuedBytes -= bytes;
    });
  }

  async function run(onIdle: () => void): Promise<void> {
    // Waiting for the event loop lets every request that has already arrived join the batch.
    await setImmediate();
    while (waiting.length > 0) {
      let [count, bytes] = [0, 0];
      for (const part of waiting) {
        bytes += part.bytes;
        if (count > 0 && bytes > batchBytes) break;
        count++;
      }
      const failure = await attempt(waiting.splice(0, count));
      if (failure) await isolate(failure);
      await setImmediate();
    }
    onIdle();
  }

  async function attempt(parts: Part[]): Promise<{ parts: Part[]; error: unknown } | undefined> {
    try {
      await sink.write(parts.flatMap((part) => part.evidence));
    } catch (error) {
      return { parts, error };
    }
    for (const part of parts) part.resolve();
    return undefined;
  }

  /** One request that the sink cannot take must not fail its neighbours. When both halves fail, the sink is down. */
  async function isolate({ parts, error }: { parts: Part[]; error: unknown }): Promise<void> {
    if (parts.length > 1) {
      const first = await attempt(parts.slice(0, parts.length >> 1));
      const second = await attempt(parts.slice(parts.length >> 1));
      const failure = first ?? second;
      if (!failure) return;
      if (!first || !second) return isolate(failure);
    }
    for (const part of parts) part.reject(error);
  }

  return {
    async write(evidence) {
      if (queuedBytes >= queueBytes) throw busy();
      const writes: Promise<void>[] = [];
      let [from, bytes] = [0, 0];
      evidence.forEach((item, index) => {
        bytes += sizeOf(item);
        if (bytes < batchBytes && index < evidence.length - 1) return;
        writes.push(enqueue(evidence.slice(from, index + 1), bytes));
        [from, bytes] = [index + 1, 0];
      });
      await Promise.all(writes);
    },
    async drain() {
      await Promise.all(writers);
    },
    get queued() {
      return queued;
    },
  };
}
