import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Command } from 'commander';
import type { Bench, Measure } from './measure.js';
import { engine } from './measures/engine.js';
import { files } from './measures/files.js';
import { ingest } from './measures/ingest.js';
import { reading } from './measures/reading.js';
import { sdk } from './measures/sdk.js';
import { growth, start } from './measures/serve.js';
import { shapes } from './measures/shapes.js';
import { measurePeers } from './peers/index.js';

const MEASURES: Record<string, Measure> = { ingest, engine, files, sdk, start, reading, shapes, growth };

const command = new Command('npm run bench --')
  .argument('[measure...]', `${Object.keys(MEASURES).join(', ')} (default: ingest; with --full, all)`)
  .option('--full', 'the stated sizes: 1 GB, 10 minutes, 10 million spans')
  .option('--peers <dir>', 'install promptfoo and agentevals there, and run them too')
  .option('--peer-node <path>', 'Node 22.22 or later, for promptfoo', process.execPath)
  .option('--airline <file>', 'airline transcripts, for the rows that use real runs')
  .parse();
const options = command.opts<{ full?: boolean; peers?: string; peerNode: string; airline?: string }>();
const names = command.args.length > 0 ? command.args : options.full ? Object.keys(MEASURES) : ['ingest'];
for (const name of names) if (!MEASURES[name]) command.error(`There is no measure named "${name}".`);

const scratch = mkdtempSync(join(tmpdir(), 'tracegrade-bench-'));
try {
  const full = options.full ?? false;
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}\n`);
  const peers = options.peers
    ? await measurePeers(resolve(options.peers), options.peerNode, scratch, full ? 30 : 8)
    : undefined;
  const bench: Bench = { full, scratch, peers, airline: options.airline };
  console.log('| What | tracegrade | Against | Target | Met |\n|---|---|---|---|---|');
  for (const name of names) {
    for await (const { what, ours, against = '', target = '', met } of (MEASURES[name] as Measure)(bench)) {
      console.log(`| ${[what, ours, against, target, met === undefined ? '' : met ? 'yes' : '**no**'].join(' | ')} |`);
    }
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
