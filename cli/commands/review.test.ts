import { readFileSync } from 'node:fs';
import { execa, execaSync } from 'execa';
import { beforeAll, expect, test, vi } from 'vitest';
import { BIN, jsonLines, ROOT, runCli } from '../../test/cli.js';
import { REFUND, rulesFile, send } from '../../test/refund.js';
import { type ServerProcess, startServer } from '../../test/server.js';
import { turnSpans } from '../../test/spans.js';

const traces = [[REFUND, { tool: 'delete_account' }], [REFUND], [REFUND], [{ tool: 'delete_account' }]].map((calls) =>
  turnSpans({ calls }),
);
const [worst, ...rest] = traces.map((spans) => spans[0].traceId);
let server: ServerProcess;
beforeAll(async () => {
  server = await startServer(['--rules', rulesFile()]);
  await send(server, traces.flat());
  await server.settled();
});

const review = (...args: string[]) => runCli(['review', '--url', server.url, ...args]);
const reviewOf = async (id: string) => (await server.get(`/api/traces/${id}`)).review;

test("the manual's commands list the queue and decide a trace", async () => {
  const lines = readFileSync(`${ROOT}docs/monitoring.md`, 'utf8').match(/(?<=^tracegrade review ).*/gm);
  const outputs = [];
  for (const line of lines) {
    const words = line.replace('TRACE_ID', worst).match(/"[^"]*"|\S+/g);
    outputs.push((await review(...words.map((word) => word.replaceAll('"', '')))).stdout);
  }
  const [table, json, decided] = outputs;
  expect(table).toMatch(new RegExp(`^trace.*\\n${worst} +fail[\\s\\S]*4 flagged traces to review`));
  expect(
    jsonLines(json)
      .map(({ traceId }) => traceId)
      .sort(),
  ).toEqual([worst, ...rest].sort());
  expect(decided).toBe(`Decided ${worst}: agent.`);
  expect(await reviewOf(worst)).toMatchObject({
    decision: 'agent',
    category: 'reasoning',
    note: 'Refunded without a lookup',
  });
});

test('a decision that is incomplete or does not fit is an error, and changes nothing', async () => {
  const [id] = rest;
  expect(await review(id)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--decision') });
  expect(await review(id, '--decision', 'fine')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('flagged'),
  });
  expect(await reviewOf(id)).toBeUndefined();
});

// util-linux's `script` gives a command a terminal.
const hasScript = /util-linux/.test(execaSync('script', ['--version'], { reject: false }).stdout ?? '');

test.skipIf(!hasScript)('in a terminal, keys decide a group with a note', async () => {
  const command = `"$NODE" "$BIN" review --rule needs-lookup --url ${server.url}`;
  const session = execa('script', ['-qec', command, '/dev/null'], {
    env: { NODE: process.execPath, BIN, NO_COLOR: '1' },
  });
  let unread = '';
  session.stdout.on('data', (chunk) => {
    unread += chunk;
  });
  const answer = async (prompt: RegExp, keys: string) => {
    await vi.waitFor(() => expect(unread).toMatch(prompt), 30_000);
    unread = '';
    session.stdin.write(keys);
  };
  await answer(/refund_apply[\s\S]*all 2 alike: no.*quit/, 'g');
  await answer(/alike: yes.*quit/, 'n');
  await answer(/Note:/, 'Allowed for staff\r');
  await answer(/note: Allowed.*quit/, '3');
  await answer(/Decided 2 traces[\s\S]*0 flagged traces.*quit/s, 'q');
  expect((await session).exitCode).toBe(0);
  expect(await reviewOf(rest[1])).toMatchObject({ decision: 'contract', note: 'Allowed for staff' });
  expect(await reviewOf(rest[2])).toBeUndefined();
});
