import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Random, seeded } from '../../bench/workload.js';
import { type ServerProcess, type SpawnOptions, spawnServer } from '../process.js';
import { audit, type Counts } from './audit.js';
import { Traffic } from './traffic.js';

/** What a scenario plays with. */
export interface Stage {
  start(args: string[], options?: SpawnOptions): Promise<ServerProcess>;
  traffic: Traffic;
  random: Random;
  /** A path for a data folder. */
  data: string;
  rounds(short: number, long: number): number;
  atEnd(cleanUp: () => unknown): void;
  note(text: string): void;
}

export interface Outcome extends Counts {
  acknowledged: number;
  notes: string[];
}

const RULES = fileURLToPath(new URL('../../examples/refund-agent/rules.yaml', import.meta.url));

/** The seed fixes the traffic and the pauses. Where a kill lands also depends on the machine. */
export async function runScenario(
  scenario: (stage: Stage) => Promise<void>,
  seed: string,
  length: 'short' | 'long',
): Promise<Outcome> {
  const folder = mkdtempSync(join(tmpdir(), 'tracegrade-faults-'));
  const started: { server: ServerProcess; args: string[] }[] = [];
  const cleanUps: (() => unknown)[] = [];
  const notes: string[] = [];
  const without = (role: string): ServerProcess[] => {
    const able = started.filter(({ args }) => !args.includes(role)).map(({ server }) => server);
    const alive = able.filter(({ child }) => child.exitCode === null && child.signalCode === null);
    return alive.length > 0 ? alive : able.slice(-1);
  };
  const traffic = new Traffic(seeded(`${seed} traffic`), () => without('grader').map((server) => server.url));
  try {
    await scenario({
      async start(args, options) {
        const server = await spawnServer([...args, '--rules', RULES, '--idle', '1'], options);
        started.push({ server, args });
        return server;
      },
      traffic,
      random: seeded(seed),
      data: join(folder, 'data'),
      rounds: (short, long) => (length === 'short' ? short : long),
      atEnd: (cleanUp) => cleanUps.push(cleanUp),
      note: (text) => notes.push(text),
    });
    const counts = await audit(without('collector')[0] as ServerProcess, traffic, folder, RULES);
    return { ...counts, acknowledged: traffic.acknowledged.size, notes };
  } finally {
    await Promise.all(started.map(({ server }) => server.stop('SIGKILL')));
    for (const cleanUp of cleanUps) await cleanUp();
    rmSync(folder, { recursive: true, force: true });
  }
}
