import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, runShell, shellLines, tempFolder } from './cli.js';
import { startServer } from './server.js';

test('the getting-started page works as written', { timeout: 180_000 }, async () => {
  const page = readFileSync(join(ROOT, 'docs/getting-started.md'), 'utf8');
  const cwd = tempFolder(
    Object.fromEntries([...page.matchAll(/```\w+ (\S+)\n(.*?)```/gs)].map(([, name, text]) => [name, text])),
  );
  mkdirSync(join(cwd, 'node_modules/@tracegrade'), { recursive: true });
  symlinkSync(ROOT, join(cwd, 'node_modules/tracegrade'));
  symlinkSync(join(ROOT, 'sdk'), join(cwd, 'node_modules/@tracegrade/sdk'));
  const [testRules, serve, agent, ...rest] = shellLines(page);
  const server = await startServer(['--rules', join(cwd, serve.split(' ').at(-1))]);
  const run = (line: string) => runShell(line, cwd, server.url);

  expect((await run(testRules)).exitCode).toBe(0);
  expect((await run(agent)).stdout).toContain('has been refunded');
  await server.settled();
  const [{ traceId }] = (await server.get('/api/traces')).items;
  const results = [];
  for (const line of rest) results.push(await run(line.replace('TRACE_ID', traceId)));
  expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 0, 1, 0, 0, 1, 0]);
  expect(results[0].stdout).toContain('refund-needs-lookup');
  expect(results[1].stdout).toContain('Refunded A-1001 without looking it up.');
  expect(existsSync(join(cwd, 'junit.xml'))).toBe(true);
  expect(results.at(-1).stdout).toBe('fail');
});
