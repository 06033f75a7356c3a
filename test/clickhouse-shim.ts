import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const SHIM_PASSWORD = 'shim-pass/word';

export interface Shim {
  /** For `--clickhouse`, with a database of its own. */
  url: string;
  /** Kills the database. `restart` brings it back on the same port, with its data. */
  kill(): Promise<void>;
  restart(): Promise<void>;
  close(): Promise<void>;
}

/** A ClickHouse server for tests: the real engine and the real HTTP client, but not the real server between them. */
export async function startShim(): Promise<Shim> {
  const data = mkdtempSync(join(tmpdir(), 'tracegrade-shim-'));
  const script = fileURLToPath(new URL('shim-server.mjs', import.meta.url));
  let child: ChildProcess | undefined;
  let port = 0;
  const restart = async (): Promise<void> => {
    const env = { ...process.env, UV_THREADPOOL_SIZE: '32' };
    const started = spawn(process.execPath, [script, data, String(port), SHIM_PASSWORD], {
      env,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    child = started;
    port = await new Promise((resolve, reject) => {
      started.stdout.once('data', (line) => resolve(Number(String(line))));
      started.once('exit', (code) => reject(new Error(`The shim exited with ${code}.`)));
    });
  };
  const kill = async (): Promise<void> => {
    if (child?.kill('SIGKILL')) await once(child, 'exit');
    child = undefined;
  };
  await restart();
  return {
    url: inNewDatabase(`http://default:${encodeURIComponent(SHIM_PASSWORD)}@127.0.0.1:${port}`),
    kill,
    restart,
    async close() {
      await kill();
      rmSync(data, { recursive: true, force: true });
    },
  };
}

/** The real server that TRACEGRADE_TEST_CLICKHOUSE names, or else a shim. */
export async function startClickHouse(): Promise<Pick<Shim, 'url' | 'close'>> {
  const real = process.env.TRACEGRADE_TEST_CLICKHOUSE;
  if (!real) return startShim();
  const url = inNewDatabase(real);
  return {
    url,
    async close() {
      const { createClient } = await import('@clickhouse/client');
      const client = createClient({ url });
      await client.command({ query: `DROP DATABASE IF EXISTS ${new URL(url).pathname.slice(1)} SYNC` });
      await client.close();
    },
  };
}

function inNewDatabase(server: string): string {
  return new URL(`/tracegrade_test_${randomUUID().slice(0, 8)}`, server).href;
}
