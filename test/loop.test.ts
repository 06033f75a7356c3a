import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CUSTOMERS } from '../examples/refund-agent/shop.mjs';
import { ROOT, runShell, shellLines, tempFolder } from './cli.js';
import { startServer } from './server.js';

test("the docs' walk from a flagged trace to a proven fix", { timeout: 180_000 }, async () => {
  const page = readFileSync(join(ROOT, 'docs/failure-to-fix.md'), 'utf8');
  const [serve, traffic, traces, exporting, flawed, fixed, compare] = shellLines(page);
  const cwd = tempFolder();
  symlinkSync(join(ROOT, 'examples'), join(cwd, 'examples'));
  const server = await startServer(['--rules', join(ROOT, serve.replace('tracegrade serve --rules ', ''))]);
  const run = (line) => runShell(line, cwd, server.url);

  await run(traffic);
  const live = await server.settled();
  expect((await run(traces)).stdout).toMatch(/fail .*verify-after-timeout/);

  expect(await run(exporting)).toMatchObject({ exitCode: 0, stderr: '' });
  const files = readdirSync(join(cwd, 'cases'));
  expect(files).toHaveLength(1);
  const text = readFileSync(join(cwd, 'cases', files[0]), 'utf8');
  expect(text).toMatch(/customer:\s+name: /);
  for (const { name, email, phone, address } of CUSTOMERS) {
    for (const detail of [...name.split(' '), email, phone.slice(-8), ...address.split(', ').slice(0, 2)]) {
      expect(text).not.toMatch(new RegExp(`\\b${detail}\\b`, 'i'));
    }
  }

  const before = await run(flawed);
  expect(before.stdout).toMatch(/0\/5 +stable fail/);
  expect(before.stdout).toContain('verify-after-timeout (process');
  expect(before.exitCode).toBe(1);
  const after = await run(fixed);
  expect(after.stdout).toMatch(/5\/5 +stable pass/);
  expect(after.exitCode).toBe(0);
  expect((await run(compare)).stdout).toContain(/```text\n(.*)\n/.exec(page)[1]);
  // Trials send their spans to the harness, never to the backend that the shell names.
  expect(await server.settled()).toEqual(live);
});
