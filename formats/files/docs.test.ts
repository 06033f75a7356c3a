import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { readTraces } from '../../index.js';
import { inMib, LIMITS } from '../index.js';

const PAGE = readFileSync(new URL('../../docs/formats.md', import.meta.url), 'utf8');

it("reads the manual's example file", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'tracegrade-docs-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'example'), /```jsonl([^`]*)```/.exec(PAGE)[1]);
  const seen = [];
  for await (const { id, tools } of readTraces(folder)) seen.push([id, tools.length]);
  expect(seen).toEqual([
    ['chat-1', 0],
    ['refund', 1],
  ]);
});

it.each(Object.entries(LIMITS))('states the limit %s in the manual', (name, value) => {
  expect(PAGE).toContain(`| ${name.endsWith('Bytes') ? inMib(value) : value.toLocaleString('en-US')} `);
});
