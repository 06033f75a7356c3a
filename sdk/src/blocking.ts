import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import type { Jobs } from './blocking-worker.js';

export interface JobRequest {
  job: keyof Jobs;
  args: unknown[];
  port: MessagePort;
  /** Set to 1 once the reply is on `port`. */
  done: Int32Array;
}

let worker: Worker | undefined;

/** Runs an asynchronous job in another thread and waits for it: for a synchronous tool, or a process that is exiting. */
export function runBlocking<J extends keyof Jobs>(job: J, args: Parameters<Jobs[J]>, timeoutMs: number): unknown {
  // The app's preloaded modules must not run a second time there.
  worker ??= new Worker(require.resolve('./blocking-worker.js'), {
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: '' },
  });
  worker.unref();
  const { port1, port2: port } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  worker.postMessage({ job, args, port, done } satisfies JobRequest, [port]);
  Atomics.wait(done, 0, 0, timeoutMs);
  const reply = receiveMessageOnPort(port1)?.message ?? { error: `no answer within ${timeoutMs} ms` };
  port1.close();
  if ('error' in reply) throw new Error(reply.error);
  return reply.result;
}
