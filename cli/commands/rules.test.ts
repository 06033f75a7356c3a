import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, ROOT, runCli, tempFolder } from '../../test/cli.js';
import { startServer } from '../../test/server.js';

const page = readFileSync(join(ROOT, 'docs/testing-rules.md'), 'utf8');
const blocks = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);
const [refunds, looser] = blocks('yaml');
const cwd = tempFolder({
  'runs.jsonl': blocks('jsonl')[0],
  'refunds.yaml': refunds,
  'looser.yaml': looser,
  'wrong.yaml': refunds.replace('<=', '>'),
  'broken.yaml': refunds.replace('args.amount)', 'arg.amount)'),
  'misspelt.yaml': refunds.replace("'refund'", "'refnd'"),
});
const rules = (line) => runCli(['rules', ...line.split(' ')], { cwd });

test('the commands of the manual run, and print what it shows', async () => {
  let printed = '';
  for (const line of blocks('sh').join('').trim().split('\n')) {
    const { exitCode, stdout, stderr } = await rules(line.replace('tracegrade rules ', ''));
    expect({ line, exitCode, stderr }).toEqual({ line, exitCode: 0, stderr: '' });
    printed += `${stdout}\n`;
  }
  for (const shown of blocks('text')) expect(printed).toContain(shown);
  expect(readFileSync(join(cwd, 'draft.yaml'), 'utf8')).toContain('amount: 900');
  expect(readFileSync(join(cwd, 'junit.xml'), 'utf8')).toContain('name="above the limit"');
});

test('an error is exit 2, and a warning fails only with --strict', async () => {
  const broken = await rules('check --rules broken.yaml --json');
  expect([broken.exitCode, ...jsonLines(broken.stdout)]).toMatchObject([2, { level: 'error', line: 7, column: 18 }]);
  expect(await rules('check misspelt.yaml runs.jsonl')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('"refnd"'),
  });
  expect((await rules('check misspelt.yaml runs.jsonl --strict')).exitCode).toBe(1);
});

test('a failing example is exit 1, and a failure in the JUnit file', async () => {
  const { exitCode, stdout } = await rules('test --rules wrong.yaml --junit wrong.xml');
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining('wrong.yaml:11 above the limit: expected a finding')]);
  expect(readFileSync(join(cwd, 'wrong.xml'), 'utf8')).toContain('failures="2"');
});

test('new overwrites nothing, and does not guess among traces', async () => {
  expect(await rules('new --out refunds.yaml')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('exists already'),
  });
  expect(await rules('new --from runs.jsonl')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('several traces'),
  });
});

test('backtest and new read the store through the server', async () => {
  const server = await startServer(['--rules', join(cwd, 'refunds.yaml')]);
  await runCli(['import', 'runs.jsonl', '--url', server.url], { cwd });
  await server.settled();
  const { stdout } = await rules(
    `backtest --rules looser.yaml --baseline stored --since 1h --json --url ${server.url}`,
  );
  expect(JSON.parse(stdout)).toMatchObject({ traces: 4, statuses: { fail: 1 }, changes: { cleared: { count: 1 } } });
  expect((await server.get('/api/traces/run-3')).verdict.status).toBe('fail');
  expect((await rules(`new --from run-1 --url ${server.url}`)).stdout).toContain('category: compliance');
});

test('check lists the stored tools whose effect is a guess, as a block that show applies', async () => {
  const calls = ['get_order', 'reindex', 'reindex', 'bash', 'odd name: *'].map((tool) => ({ tool, arguments: {} }));
  const sql = { id: 's', trace: [{ tool: 'mysql_query', arguments: { query: 'SELECT id FROM orders' } }] };
  const folder = tempFolder({
    'run.jsonl': JSON.stringify({ id: 'r', trace: calls }),
    'sql.json': JSON.stringify(sql),
  });
  const server = await startServer();
  await runCli(['import', 'run.jsonl', 'sql.json', '--url', server.url], { cwd: folder });
  await server.settled();
  const block = /^tools:.*?\n\n/ms.exec((await rules(`check --url ${server.url}`)).stdout)[0];
  expect(block.trim().split('\n')).toEqual([
    'tools:',
    '  reindex: { effect: unknown } # 2 calls',
    '  get_order: { effect: read } # 1 call',
    '  "odd name: *": { effect: unknown } # 1 call',
  ]);

  const file = join(tempFolder({ 'tools.yaml': block.replace('unknown', 'write') }), 'tools.yaml');
  expect((await rules(`check ${file} --url ${server.url}`)).stdout).not.toContain('guess');
  for (const source of [['run.jsonl'], ['r', '--url', server.url]]) {
    const [trace] = jsonLines((await runCli(['show', ...source, '--json', '--rules', file], { cwd: folder })).stdout);
    expect(trace.steps.map(({ effect }) => effect)).toEqual(['read', 'write', 'write', 'unknown', 'unknown']);
  }
});
