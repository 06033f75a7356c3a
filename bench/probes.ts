import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { quantile } from 'simple-statistics';
import type { ServerProcess } from '../test/process.js';
import { type LoadOptions, post, sendLoad } from './load.js';
import { secondsOf } from './measure.js';
import { encodeRequest } from './requests.js';
import { refundSpans } from './workload.js';

/** Spans a second, until the last of them is counted and its trace graded. */
export async function gradedRate(server: ServerProcess, load: LoadOptions): Promise<number> {
  const before = await server.settled();
  let sent = 0;
  const seconds = await secondsOf(async () => {
    sent = await sendLoad(server.url, load);
    const after = await server.settled();
    assert.equal(after.spans - before.spans, sent);
    assert.equal(after.graded, after.traces);
  });
  return sent / seconds;
}

let probes = 0;

/** The 95th percentile of the seconds from a root span's 200 to a verdict in `GET /api/traces/:id`. */
export async function verdictLatency(server: ServerProcess, samples: number): Promise<number> {
  const latencies: number[] = [];
  for (let sample = 0; sample < samples; sample++) {
    const spans = refundSpans(`probe ${probes++}`, 1);
    assert.equal(await post(server.url, encodeRequest(spans, 'json')), 200);
    latencies.push(
      await secondsOf(async () => {
        while (!(await server.get(`/api/traces/${spans[0]?.traceId}`)).verdict) await sleep(25);
      }),
    );
    await sleep((sample * 37) % 200);
  }
  return quantile(latencies, 0.95);
}

/** Runs `work` while a steady load is being sent. */
export async function underLoad<T>(server: ServerProcess, load: LoadOptions, work: () => Promise<T>): Promise<T> {
  const done = new AbortController();
  const sending = sendLoad(server.url, { ...load, signal: done.signal });
  try {
    return await work();
  } finally {
    done.abort();
    await sending;
  }
}
