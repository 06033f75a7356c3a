import { afterAll } from 'vitest';
import { tempFolder } from './cli.js';
import { type ServerProcess, type SpawnOptions, spawnServer } from './process.js';

export type { ServerProcess };

const servers: ServerProcess[] = [];
afterAll(() => Promise.all(servers.map((server) => server.stop('SIGKILL'))));

/** Starts `tracegrade serve` on free ports, in a new data folder unless `args` name one. It ends with the test file. */
export async function startServer(args: string[] = [], options?: SpawnOptions): Promise<ServerProcess> {
  const hasStore = args.includes('--data') || args.includes('--clickhouse');
  const server = await spawnServer(hasStore ? args : ['--data', tempFolder(), ...args], options);
  servers.push(server);
  return server;
}
