import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, tempFolder } from '../../test/cli.js';
import { SHIM_PASSWORD, startShim } from '../../test/clickhouse-shim.js';
import { gradedEntry, REFUND, rulesFile, send } from '../../test/refund.js';
import { startServer } from '../../test/server.js';
import { turnSpans } from '../../test/spans.js';

async function refusal(...args: string[]) {
  const { exitCode, stderr } = await runCli(['serve', '--port', '0', '--grpc-port', '0', ...args]);
  expect(exitCode).toBe(2);
  return stderr;
}

test('a folder or a port that is in use gets a clear message, and the first server goes on', async () => {
  const data = tempFolder();
  const server = await startServer(['--data', data]);
  const { port } = new URL(server.url);
  expect(await refusal('--data', data)).toMatch(/another tracegrade is using it/);
  expect(await refusal('--data', tempFolder(), '--port', port)).toMatch(`Port ${port} is in use`);
  expect(await refusal('--data', tempFolder(), '--grpc-port', `${server.grpcPort}`)).toMatch(/in use/);
  await send(server, turnSpans({ calls: [] }));
});

test('a folder written by a newer schema is refused untouched', async () => {
  const data = tempFolder();
  await (await startServer(['--data', data])).stop();
  writeFileSync(join(data, 'schema-version'), '999\n');
  const snapshot = () =>
    readdirSync(data, { recursive: true }).map((name) => [name, statSync(join(data, name)).mtimeMs]);
  const before = snapshot();
  expect(await refusal('--data', data)).toMatch(/newer tracegrade/);
  expect(snapshot()).toEqual(before);
});

test.each([
  [['--role', 'grader'], /--role needs --clickhouse/],
  [['--shard', '2/2'], /0\/3, 1\/3 and 2\/3/],
  [['--retain', '30'], /30d/],
  [['--clickhouse', 'tcp://user:secret@db:9000'], /HTTP address/],
  [['--rules', 'none.yaml'], /none\.yaml/],
])('%j is refused with the cause', async (args, message) => {
  expect(await refusal(...args)).toMatch(message);
});

test('SIGTERM grades what was acknowledged before it exits', async () => {
  const args = ['--data', tempFolder()];
  const server = await startServer(args);
  await send(server, turnSpans({ calls: [REFUND] }));
  expect(await server.stop()).toBe(0);
  const reopened = await startServer([...args, '--no-grading']);
  expect(await reopened.get('/api/stats')).toEqual({ spans: 2, traces: 1, graded: 1, pending: 0 });
});

test("on a server, readiness follows the database, and the database's password is never printed", async ({
  onTestFinished,
}) => {
  const shim = await startShim();
  onTestFinished(shim.close);
  const denied = await refusal('--clickhouse', shim.url.replace('shim-pass', 'wrong-pass'));
  expect(denied).toContain('AUTHENTICATION_FAILED');
  const server = await startServer(['--clickhouse', shim.url, '--rules', rulesFile()]);
  const spans = turnSpans({ calls: [REFUND] });
  await send(server, spans);
  expect((await gradedEntry(server, spans)).verdict.status).toBe('fail');
  const statuses = () =>
    Promise.all(['/healthz', '/readyz'].map(async (path) => (await fetch(server.url + path)).status));
  expect(await statuses()).toEqual([200, 200]);
  await shim.kill();
  expect(await statuses()).toEqual([200, 503]);
  await server.stop();
  expect(denied + server.output()).not.toMatch(new RegExp(`wrong-pass|${SHIM_PASSWORD.slice(0, 9)}`));
});

test('demo shows flagged traces', async () => {
  const demo = await startServer([], { command: 'demo' });
  await expect.poll(() => demo.output(), { timeout: 50_000 }).toMatch(/^fail +[0-9a-f]{32} +\S+: /m);
  expect(await demo.stop('SIGINT')).toBe(0);
});
