import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { readEvidence, sizeOf } from '../../formats/index.js';
import type { Evidence } from '../../trace/index.js';
import { Client } from '../client.js';
import { reading } from '../files.js';
import { jsonOption, urlOption } from '../options.js';
import { count, printJson, printLine, progressBar } from '../output.js';

const REQUEST_BYTES = 4 * 2 ** 20;
const STALLED_MS = 30_000;

export function define(command: Command): void {
  command
    .argument('<file...>', 'trace files or folders; - for standard input')
    .addOption(urlOption())
    .addOption(jsonOption())
    .option('--no-wait', 'return once the traces are stored, before they are graded')
    .action(importFiles);
}

async function importFiles(files: string[], options: { url: string; json?: boolean; wait: boolean }): Promise<void> {
  const client = new Client(options.url);
  const traceIds = new Set<string>();
  let spans = 0;
  let renamed = 0;
  let lastArrival = 0;
  for await (const evidence of inRequests(reading('Importing', (read) => readEvidence(files, read)))) {
    const reply = await client.post<{ arrival: number; renamed: number }>('/api/import', { evidence });
    lastArrival = reply.arrival;
    renamed += reply.renamed;
    for (const { traceId, type } of evidence) {
      traceIds.add(traceId);
      if (type === 'span') spans++;
    }
  }
  if (renamed > 0) console.error(`Other traces hold the ids of ${count(renamed, 'record')}, so those have a ~suffix.`);
  if (options.wait) await untilGraded(client, lastArrival);
  if (options.json) printJson({ traces: traceIds.size, spans, renamed });
  else printLine(`Imported ${count(traceIds.size, 'trace')}${spans > 0 ? ` (${count(spans, 'span')})` : ''}.`);
}

async function* inRequests(batches: AsyncIterable<Evidence[]>): AsyncIterable<Evidence[]> {
  let request: Evidence[] = [];
  let bytes = 0;
  for await (const batch of batches) {
    for (const evidence of batch) {
      request.push(evidence);
      bytes += sizeOf(evidence);
      if (bytes < REQUEST_BYTES) continue;
      yield request;
      [request, bytes] = [[], 0];
    }
  }
  if (request.length > 0) yield request;
}

async function untilGraded(client: Client, arrival: number): Promise<void> {
  const bar = progressBar('Grading');
  let [most, least, fellAt] = [0, Number.POSITIVE_INFINITY, Date.now()];
  try {
    for (let pause = 50; ; pause = Math.min(pause * 1.5, 1000)) {
      const { pending } = await client.get<{ pending: number }>('/api/pending', { arrival });
      if (pending === 0) return;
      if (pending < least) [least, fellAt] = [pending, Date.now()];
      if (Date.now() - fellAt > STALLED_MS)
        throw new Error("The traces are stored, but not being graded: see the server's log.");
      most = Math.max(most, pending);
      bar.update(most - pending, most);
      await sleep(pause);
    }
  } finally {
    bar.stop();
  }
}
