import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { afterAll } from 'vitest';
import { BIN } from './process.js';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export { BIN };

/** Runs the built CLI. The result has `exitCode`, `stdout` and `stderr`; a failure does not throw. */
export function runCli(args: string[], options: { cwd?: string; input?: string; env?: Record<string, string> } = {}) {
  const env = { NO_COLOR: '1', ...options.env };
  return execa(process.execPath, [BIN, ...args], { cwd: ROOT, reject: false, ...options, env });
}

export function jsonLines(text: string) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** A folder with these files in it, removed when the test file ends. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), 'tracegrade-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** The commands in a docs page's `sh` blocks. */
export function shellLines(page: string): string[] {
  return [...page.matchAll(/```sh\n(.*?)\n```/gs)].flatMap(([, block = '']) => block.split('\n'));
}

/** Runs one of them as a user would, with the server at `url`. */
export function runShell(line: string, cwd: string, url: string) {
  const env = { NO_COLOR: '1', TRACEGRADE_URL: url, OTEL_EXPORTER_OTLP_ENDPOINT: url };
  return execa(line.replace(/^tracegrade/, `"${process.execPath}" "${BIN}"`), { shell: true, cwd, env, reject: false });
}
