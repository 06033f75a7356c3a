import { execa } from 'execa';
import { expect, test } from 'vitest';
import { tempFolder } from '../test/cli.js';

const check = (files: Record<string, string>) =>
  execa(process.execPath, ['scripts/check-imports.mjs', tempFolder(files)], { reject: false });

test('an import against the direction fails, and names the file', async () => {
  const { exitCode, stderr } = await check({ 'trace/a/b.ts': "const rules = await import('../../rules/index.js');" });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('trace/a/b.ts imports ../../rules/index.js')]);
});

test('an import with the direction passes', async () => {
  expect((await check({ 'rules/a.ts': "import type { Trace } from '../trace/index.js';" })).exitCode).toBe(0);
});
