import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Ending } from '../types.js';

export const MAX_ANSWER_BYTES = 2 ** 20;
const STDERR_CHARACTERS = 2000;
/** How long to wait for pipes that a process outside the group still holds. */
const PIPE_GRACE_MS = 500;

export interface AgentOptions {
  input: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  /** Ends the agent. The reason is the ending. */
  signal: AbortSignal;
}

export interface AgentExit {
  ending: Ending;
  /** The exit code, or the name of the signal that ended it. */
  code: number | string;
  stdout: string;
  stderr: string;
}

const running = new Set<() => void>();
process.on('exit', () => {
  for (const end of running) end();
});

/** Runs a shell command in a process group of its own, none of which outlives this call. */
export async function runAgent(command: string, { input, env, timeoutMs, signal }: AgentOptions): Promise<AgentExit> {
  signal.throwIfAborted();
  const child = spawn(command, { shell: true, detached: true, env });
  let ending: Ending | undefined;
  const endGroup = (): void => {
    try {
      process.kill(-(child.pid as number), 'SIGKILL');
    } catch {
      // The group is gone, or the system has no groups.
      child.kill('SIGKILL');
    }
  };
  const stop = (reason: Ending): void => {
    ending ??= reason;
    endGroup();
  };
  const onAbort = (): void => stop(signal.reason);
  const timer = setTimeout(stop, timeoutMs, 'time-limit');
  signal.addEventListener('abort', onAbort);
  running.add(endGroup);

  const stdout: Buffer[] = [];
  let bytes = 0;
  let stderr = '';
  child.stdout.on('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_BYTES) stop('output-limit');
    else stdout.push(chunk);
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-STDERR_CHARACTERS);
  });
  // An agent is free not to read its input.
  child.stdin.on('error', () => {}).end(input);

  const closed = new Promise((resolve) => child.on('close', resolve));
  const [code, killedBy] = await once(child, 'exit').finally(() => {
    clearTimeout(timer);
    signal.removeEventListener('abort', onAbort);
    running.delete(endGroup);
  });
  endGroup();
  await Promise.race([closed, sleep(PIPE_GRACE_MS, undefined, { ref: false })]);
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
  return {
    ending: ending ?? (code === 0 ? 'answered' : 'crashed'),
    code: code ?? killedBy,
    stdout: Buffer.concat(stdout).toString(),
    stderr: stderr.trim(),
  };
}
