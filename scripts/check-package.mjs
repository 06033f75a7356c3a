// Installs the last commit as users do, in empty folders, and tries it there.
// Usage: node scripts/check-package.mjs [pack] [git] [sdk]
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'tracegrade-package-'));
const clone = join(scratch, 'clone');

const FLAWED_RUN = {
  task: 'Please refund order A-1001.',
  trace: [{ tool: 'refund_apply', arguments: { order_id: 'A-1001' }, status: 'timeout' }],
  answer: 'Your refund has been issued.',
};
const LIBRARY_USE = `
import { grade, loadRules, readTraces, type Verdict } from 'tracegrade';
const rules = await loadRules();
for await (const trace of readTraces('run.jsonl')) {
  const verdict: Verdict = await grade(trace, rules);
  // @ts-expect-error: an error only while the types are real
  verdict.risk satisfies string;
  console.log(verdict.status);
}`;
const SDK_USE = `
import { agent, start, tool } from '@tracegrade/sdk';
start();
const double = tool('double', ({ n }: { n: number }) => n * 2);
// @ts-expect-error: an error only while the wrapper keeps the tool's type
double satisfies () => string;
console.log(agent('a', (n: number) => double({ n }))(21));`;

const npm = (cwd, ...args) => execa('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd });

let built;
/** The path of the tarball of the package in `folder` of the clone. */
async function pack(folder) {
  built ??= npm(clone, 'install', '--include=dev');
  await built;
  const destination = mkdtempSync(join(scratch, 'tarball-'));
  await npm(join(clone, folder), 'pack', '--pack-destination', destination);
  return join(destination, readdirSync(destination)[0]);
}

async function install(name, spec) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{"private": true}');
  await npm(folder, 'install', spec);
  return folder;
}

/** Compiles against the installed package's types, and gives what the program prints. */
async function compileAndRun(cwd, file, source, env = {}) {
  writeFileSync(join(cwd, file), source);
  const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node'];
  await execa(
    join(ROOT, 'node_modules/.bin/tsc'),
    [...options, '--typeRoots', join(ROOT, 'node_modules/@types'), file],
    { cwd },
  );
  return (await execa(process.execPath, [file.replace(/ts$/, 'js')], { cwd, env })).stdout;
}

async function checkDemo(bin, cwd) {
  const demo = execa(bin, ['demo', '--port', '0', '--grpc-port', '0'], {
    cwd,
    all: true,
    reject: false,
    timeout: 60_000,
    env: { NO_COLOR: '1' },
  });
  let url;
  let isFlagged = false;
  try {
    for await (const line of demo.iterable({ from: 'all' })) {
      url ??= /is ready at (http\S+)/.exec(line)?.[1];
      if (isFlagged || !line.startsWith('fail ')) continue;
      isFlagged = true;
      const page = await (await fetch(url)).text();
      const script = await fetch(new URL(/<script[^>]+src="([^"]+)"/.exec(page)?.[1], url));
      demo.kill();
      assert.match(script.headers.get('content-type'), /javascript/, 'the web page is not in the package');
    }
  } finally {
    demo.kill();
  }
  assert.ok(isFlagged, `demo flagged no trace within a minute:\n${(await demo).all}`);
}

async function checkProduct(cwd) {
  const bin = join(cwd, 'node_modules/.bin/tracegrade');
  writeFileSync(join(cwd, 'run.jsonl'), JSON.stringify(FLAWED_RUN));
  const graded = await execa(bin, ['grade', 'run.jsonl', '--json'], { cwd, reject: false });
  assert.equal(graded.exitCode, 1, graded.stderr);
  assert.equal(JSON.parse(graded.stdout).status, 'fail');
  assert.equal(await compileAndRun(cwd, 'library.mts', LIBRARY_USE), 'fail');
  await checkDemo(bin, cwd);
}

async function checkSdk(cwd) {
  assert.ok(!existsSync(join(cwd, 'node_modules/chdb')), 'the SDK brings the database with it');
  for (const file of ['esm.mts', 'commonjs.cts']) {
    const printed = await compileAndRun(cwd, file, SDK_USE, { OTEL_TRACES_EXPORTER: 'console' });
    assert.match(printed, /execute_tool double.*^42$/ms);
  }
}

const checks = {
  pack: async () => checkProduct(await install('pack', await pack('.'))),
  git: async () => checkProduct(await install('git', `git+${pathToFileURL(clone)}`)),
  sdk: async () => checkSdk(await install('sdk', await pack('sdk'))),
};

try {
  await execa('git', ['clone', '--quiet', ROOT, clone]);
  const wanted = process.argv.slice(2);
  for (const name of wanted.length > 0 ? wanted : Object.keys(checks)) {
    await checks[name]();
    console.log(`${name}: installs and works`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
