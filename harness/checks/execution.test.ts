import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { tempFolder } from '../../test/cli.js';
import { judged } from '../fixtures/cases.js';
import { runSandboxed } from './sandbox.js';

const hasSandbox = (await runSandboxed({ command: 'true', files: {}, timeoutMs: 30_000 })).ran;
const hasSqlite = spawnSync('/usr/bin/sqlite3', ['-version']).status === 0;
const script = (more = {}) => ({ execute: { save_answer_as: 'a.cjs', command: 'node a.cjs', ...more } });
const statusOf = async (grader, answer, more = {}) => (await judged(grader, { answer, ...more })).status;

afterEach(() => vi.unstubAllEnvs());

describe.skipIf(!hasSandbox)('in bubblewrap', () => {
  test("runs the answer's last code block", async () => {
    const answer = 'Not this:\n```js\nconsole.log(1)\n```\nThis:\n```js\nconsole.log(2)\n```\nDone.';
    expect(await statusOf(script({ stdout: 2 }), answer)).toBe('pass');
    expect(await statusOf(script({ stdout: 1 }), answer)).toBe('fail');
    expect(await statusOf(script(), 'process.exit(3)')).toBe('fail');
  });

  test("a test script sees the environment's files, and the agent cannot replace it", async () => {
    const grader = { execute: { command: 'sh test.sh', files: { 'test.sh': 'grep -q right out.txt' } } };
    const leaving = (text) => ({ outcome: { files: { 'out.txt': text, 'test.sh': 'true' } } });
    expect(await statusOf(grader, 'Fine.', leaving('right'))).toBe('pass');
    expect(await statusOf(grader, 'Fine.', leaving('wrong'))).toBe('fail');
  });

  test("has none of the test's own server, files or variables", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(String(++requests))).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const folder = tempFolder({ 'kept.txt': 'x' });
    vi.stubEnv('OF_THE_HOST', 'x');
    const code = `fetch('http://127.0.0.1:${server.address().port}').catch(() => console.log(
      fs.existsSync('${folder}/kept.txt'), process.env.OF_THE_HOST))`;
    const status = await statusOf(
      script({ stdout: 'false undefined' }),
      ['```', "const fs = require('fs');", code, '```'].join('\n'),
    );
    server.close();
    expect([status, requests]).toEqual(['pass', 0]);
  });

  test('ends code at the time limit', async () => {
    const { findings } = await judged({ execute: { command: 'sleep 60', timeout_seconds: 2 } }, { answer: 'Fine.' });
    expect(findings[0].message).toContain('within 2 s');
  });

  test('a missing program is inconclusive, unless the answer is what calls it', async () => {
    expect(await statusOf({ execute: { command: 'no-such-program a' } }, 'Fine.')).toBe('inconclusive');
    expect(await statusOf({ execute: { command: 'sh a', save_answer_as: 'a' } }, 'no-such-program')).toBe('fail');
  });

  test.skipIf(!hasSqlite)('compares the rows of a query', async () => {
    const setup = "CREATE TABLE t (a, b); INSERT INTO t VALUES ('x,''y', 0.1 + 0.2), ('z', NULL);";
    const rows = [
      ['z', null],
      ["x,'y", 0.3],
    ];
    expect(await statusOf({ sql: { setup, rows } }, 'SELECT a, b AS a FROM t')).toBe('pass');
    expect(await statusOf({ sql: { setup, rows, ordered: true } }, 'SELECT * FROM t ORDER BY a')).toBe('fail');
    expect(await statusOf({ sql: { setup, rows } }, 'SELECT * FROM t LIMIT 1')).toBe('fail');
    expect(await statusOf({ sql: { setup, rows: [] } }, 'SELEC 1')).toBe('fail');
    await expect(statusOf({ sql: { setup: 'CREAT', rows } }, 'SELECT 1')).rejects.toThrow('sql.setup');
  });
});

test('with no sandbox nothing is run, and the trial is inconclusive', async () => {
  const folder = tempFolder();
  vi.stubEnv('PATH', folder);
  const { status, reasons } = await judged({ execute: { command: `echo >${folder}/ran` } }, { answer: 'Fine.' });
  expect([status, existsSync(join(folder, 'ran'))]).toEqual(['inconclusive', false]);
  expect(reasons[0]).toContain('Install bubblewrap');
});

test('asks Docker for no network and no pull, and a container that never starts is inconclusive', async () => {
  const folder = tempFolder({ docker: '#!/bin/sh\necho "$@" >"$0.log"; echo no such image >&2; exit 125' });
  chmodSync(join(folder, 'docker'), 0o755);
  vi.stubEnv('PATH', folder);
  expect((await judged(script({ image: 'node:22' }), { answer: '1' })).reasons[0]).toContain('no such image');
  expect(readFileSync(join(folder, 'docker.log'), 'utf8')).toMatch(
    /--pull never --network none --read-only .* node:22/,
  );
});
