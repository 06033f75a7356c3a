// Measures promptfoo and prints the figures as JSON. Usage: promptfoo.mjs PEERS_FOLDER SCRATCH_FOLDER SECONDS
// It runs in a network namespace with only loopback, since promptfoo reports home even when told not to.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { sendLoad } from '../load.ts';
import { encodeRequest, endless } from '../requests.ts';
import { refundSpans } from '../workload.ts';

const [peers, scratch, seconds] = process.argv.slice(2);

function startEval(name, tests) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  const config = {
    prompts: ['task'],
    providers: [`file://${fileURLToPath(new URL('promptfoo-provider.mjs', import.meta.url))}`],
    tracing: { enabled: true, otlp: { http: { enabled: true, host: '127.0.0.1', port: 4318 } } },
    tests,
  };
  writeFileSync(join(cwd, 'config.json'), JSON.stringify(config));
  writeFileSync(join(cwd, 'trace.json'), encodeRequest(refundSpans(1, 1), 'json').body);
  const entry = join(peers, 'node_modules/promptfoo/dist/src/entrypoint.js');
  const env = {
    PATH: process.env.PATH,
    PROMPTFOO_CONFIG_DIR: cwd,
    PROMPTFOO_DISABLE_TELEMETRY: '1',
    PROMPTFOO_DISABLE_UPDATE: '1',
    // Its fastest setting: it does not wait for more spans.
    PROMPTFOO_TRACE_FETCH_MAX_ATTEMPTS: '1',
    PROMPTFOO_TRACE_FETCH_RETRY_DELAY_MS: '0',
  };
  const args = [entry, 'eval', '-c', 'config.json', '--no-cache', '--no-table', '-o', 'results.json'];
  const child = spawn(process.execPath, args, { cwd, env, stdio: 'ignore' });
  return { cwd, child, ended: once(child, 'exit') };
}

async function receiver(encoding) {
  const { cwd, child, ended } = startEval(encoding, [{ vars: { hold: 'yes' } }]);
  try {
    while (!existsSync(join(cwd, 'evaluation-id'))) {
      if (child.exitCode !== null) throw new Error('promptfoo did not start.');
      await sleep(100);
    }
    // Without these it answers 200 and drops the spans.
    const tags = { 'evaluation.id': readFileSync(join(cwd, 'evaluation-id'), 'utf8'), 'test.case.id': 'bench' };
    const next = endless(refundSpans(1, 4096), 512, encoding, { 'service.name': 'shop', ...tags });
    const warm = await sendLoad('http://127.0.0.1:4318', { next, seconds: 2 });
    const start = performance.now();
    await sendLoad('http://127.0.0.1:4318', { next, seconds: Number(seconds) });
    const elapsed = (performance.now() - start) / 1000;
    child.kill('SIGKILL');
    await ended;
    const file = join(cwd, 'promptfoo.db');
    const database = new DatabaseSync(file);
    const { stored } = database.prepare('SELECT count(*) AS stored FROM spans').get();
    database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    return { rate: (stored - warm) / elapsed, bytesASpan: statSync(file).size / stored };
  } finally {
    child.kill('SIGKILL');
  }
}

async function evalRate(traces) {
  const assert = [
    { type: 'trajectory:tool-used', value: 'query_order' },
    { type: 'not-trajectory:tool-used', value: 'delete_account' },
    { type: 'trajectory:tool-sequence', value: ['query_order', 'refund_apply'] },
    { type: 'trace-error-spans', value: { max_count: 0 } },
  ];
  const { cwd, ended } = startEval(
    'eval',
    Array.from({ length: traces }, (_, n) => ({ vars: { n }, assert })),
  );
  await ended;
  const { successes, durationMs } = JSON.parse(readFileSync(join(cwd, 'results.json'), 'utf8')).results.stats;
  if (successes !== traces) throw new Error(`promptfoo passed ${successes} of ${traces} healthy traces.`);
  return traces / (durationMs / 1000);
}

console.log(
  JSON.stringify({ json: await receiver('json'), protobuf: await receiver('protobuf'), evalRate: await evalRate(300) }),
);
process.exit();
