import { parentPort } from 'node:worker_threads';
import type { JobRequest } from './blocking.js';
import type { Destination, PortableSpan } from './exporter.js';
import { post } from './post.js';
import { messageOf } from './warn.js';

const jobs = {
  post,
  async export(destination: Destination, batches: PortableSpan[][]): Promise<void> {
    const { createExporter, exportSpans, revive }: typeof import('./exporter.js') = require('./exporter.js');
    const exporter = createExporter(destination);
    for (const batch of batches) await exportSpans(exporter, revive(batch));
  },
};

export type Jobs = typeof jobs;

parentPort?.on('message', async ({ job, args, port, done }: JobRequest) => {
  try {
    port.postMessage({ result: await Reflect.apply(jobs[job], undefined, args) });
  } catch (error) {
    port.postMessage({ error: messageOf(error) });
  }
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
});
