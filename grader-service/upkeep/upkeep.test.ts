import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, tempFolder } from '../../test/cli.js';
import { gradedEntry, LOOKUP, REFUND, RULES, rulesFile, send } from '../../test/refund.js';
import { type ServerProcess, startServer } from '../../test/server.js';
import { evaluationRequest, turnSpans } from '../../test/spans.js';

// Upkeep never passes the checkpoint, which stays 20 seconds behind.
const EVENTUALLY = { timeout: 90_000, interval: 500 };
const LONG = { timeout: 150_000 };

const pathOf = (spans) => `/api/traces/${spans[0].traceId}`;
const isStored = async (server: ServerProcess, spans) => (await fetch(server.url + pathOf(spans))).ok;
const query = async (server: ServerProcess, sql: string) =>
  (await (await server.post('/api/query', { sql })).json()).rows;
const storedText = async (server: ServerProcess) =>
  JSON.stringify(
    await Promise.all(['spans', 'traces', 'steps', 'reviews'].map((view) => query(server, `FROM ${view} SELECT *`))),
  );

test.concurrent(
  'retention spares the flagged and the reviewed, and a deleted turn leaves a gap',
  LONG,
  async ({ expect }) => {
    const server = await startServer(['--rules', rulesFile(), '--retain', '1s']);
    const lookup = turnSpans({ conversation: 'c', start: 1000, calls: [LOOKUP] });
    const reviewed = turnSpans({ conversation: 'c', start: 2000, calls: [REFUND] });
    const flagged = turnSpans({ calls: [REFUND] });
    await send(server, [...lookup, ...reviewed, ...flagged]);
    await server.settled();
    await server.post(`${pathOf(reviewed)}/review`, { decision: 'fine' });
    await expect.poll(() => server.settled(), EVENTUALLY).toEqual({ spans: 4, traces: 2, graded: 2, pending: 0 });
    expect(await Promise.all([lookup, reviewed, flagged].map((spans) => isStored(server, spans)))).toEqual([
      false,
      true,
      true,
    ]);
    await server.post('/api/regrade', {});
    expect((await gradedEntry(server, reviewed)).verdict).toMatchObject({ status: 'inconclusive', findings: [] });
  },
);

test.concurrent("shrinking drops a passed trace's bulky result, and leaves a gap", LONG, async ({ expect }) => {
  const reads = `  - {id: amount, severity: hard, each: "tool = 'query_order'", assert: result.amount > 0}\n`;
  const server = await startServer(['--rules', rulesFile(RULES + reads), '--shrink-after', '1s']);
  const bulky = (word: string) => ({ ...LOOKUP, result: { amount: 59.9, page: `${word} `.repeat(1000) } });
  const passed = turnSpans({ calls: [bulky('dropped'), REFUND] });
  const flagged = turnSpans({ calls: [REFUND, bulky('kept')] });
  await send(server, [...passed, ...flagged]);
  const stats = await server.settled();
  await expect.poll(() => storedText(server), EVENTUALLY).not.toContain('dropped dropped');
  expect(await storedText(server)).toContain('kept kept');
  expect(await server.settled()).toEqual(stats);
  const { trace, verdict } = await gradedEntry(server, passed);
  expect(verdict.status).toBe('pass');
  expect(trace.tools).toMatchObject([{ args: LOOKUP.args, gaps: ['result'] }, { result: { ok: true } }]);

  await server.post('/api/regrade', {});
  expect((await gradedEntry(server, passed)).verdict).toMatchObject({ status: 'inconclusive', findings: [] });
  await send(server, passed);
  expect((await gradedEntry(server, passed)).verdict.status).toBe('pass');
});

test.concurrent(
  'a shrunk trace keeps the failures that its results showed, and takes scores',
  LONG,
  async ({ expect }) => {
    const rules = rulesFile(`tools: { charge: { failed: result.code != 0 } }\n${RULES}`);
    const server = await startServer(['--rules', rules, '--shrink-after', '1s']);
    const page = 'word '.repeat(1000);
    const spans = turnSpans({
      calls: [
        { tool: 'send_mail', result: { success: false, message: 'No such address', page } },
        { tool: 'charge', result: { code: 7, message: 'Declined', page } },
        { tool: 'send_mail', result: { success: true, page } },
      ],
    });
    await send(server, spans);
    await server.post(`${pathOf(spans)}/scores`, { name: 'early', value: 1 });
    await server.post('/v1/logs', evaluationRequest(spans[0], 'early', 2));
    await expect.poll(() => storedText(server), EVENTUALLY).toContain('word word');
    await expect.poll(() => storedText(server), EVENTUALLY).not.toContain('word word');

    await server.post(`${pathOf(spans)}/scores`, { name: 'posted', value: 3 });
    await server.post('/v1/logs', evaluationRequest(spans[0], 'evaluated', 4));
    const { trace } = await gradedEntry(server, spans);
    expect([trace.scores, trace.gaps]).toEqual([
      { early: { value: 2 }, posted: { value: 3 }, evaluated: { value: 4 } },
      [],
    ]);
    const endings = [
      ['error', 'No such address'],
      ['error', '7: Declined'],
      ['ok', ''],
    ];
    expect(trace.tools.map(({ status, error = '' }) => [status, error])).toEqual(endings);
    expect(await query(server, "SELECT status, error FROM steps WHERE kind = 'tool' ORDER BY step")).toEqual(endings);
  },
);

test('erase removes one conversation from every view, though its id is masked', async () => {
  const server = await startServer(['--rules', rulesFile(), '--mask', 'personal']);
  const conversation = 'customer@example.com';
  const turns = [1000, 2000].map((start) => turnSpans({ conversation, start, input: 'forget this', calls: [REFUND] }));
  const other = turnSpans({ conversation: 'other', input: 'keep this', calls: [REFUND] });
  await send(server, [...turns.flat(), ...other]);
  await server.settled();
  await server.post(`${pathOf(turns[0])}/review`, { decision: 'agent', note: 'forget this' });
  expect(await storedText(server)).not.toContain(conversation);

  const erase = (...args) => runCli(['erase', conversation, '--url', server.url, ...args]);
  expect((await erase('--service', 'elsewhere')).exitCode).toBe(2);
  expect((await erase()).stdout).toContain('Erased 2 traces');
  expect(await storedText(server)).not.toContain('forget');
  expect(await storedText(server)).toContain('keep this');
  expect(await server.settled()).toEqual({ spans: 2, traces: 1, graded: 1, pending: 0 });
});

test('secrets are masked before they are stored, equal ones stay equal, and the rule about them fires', async () => {
  const args = ['--data', tempFolder()];
  const key = `sk-proj-${'Ab3dEf6hIj9k'.repeat(4)}`;
  const leak = () =>
    turnSpans({ calls: [{ tool: 'login', args: { password: 'correct-horse-9' } }], answer: `Use ${key}` });
  const entries = [];
  for (const spans of [leak(), leak()]) {
    const server = await startServer(args);
    await send(server, spans);
    entries.push(await gradedEntry(server, spans));
    expect(await storedText(server)).not.toMatch(/Ab3dEf6hIj9k|correct-horse/);
    await server.stop();
  }
  expect(entries[0].verdict.findings.map((finding) => finding.rule).join()).toContain('secret');
  expect(entries[1].trace.tools[0].args).toEqual(entries[0].trace.tools[0].args);
});

test('a backup of a running server restores with its verdicts and reviews', async () => {
  const folder = tempFolder();
  const [archive, data] = [join(folder, 'backup.tar'), join(folder, 'data')];
  const server = await startServer(['--rules', rulesFile()]);
  const spans = turnSpans({ calls: [REFUND] });
  await send(server, spans);
  await server.settled();
  await server.post(`${pathOf(spans)}/review`, { decision: 'agent', note: 'seen' });
  const before = [await server.get(pathOf(spans)), await storedText(server)];
  expect((await runCli(['backup', archive, '--url', server.url])).stderr).toBe('');

  writeFileSync(join(folder, 'cut.tar'), readFileSync(archive).subarray(0, 3000));
  expect((await runCli(['restore', join(folder, 'cut.tar'), '--data', data])).stderr).toContain('not a whole');
  expect(readdirSync(data)).toEqual([]);
  expect((await runCli(['restore', archive, '--data', data])).stderr).toBe('');
  expect((await runCli(['restore', archive, '--data', data])).stderr).toContain('not empty');

  const restored = await startServer(['--data', data]);
  expect([await restored.get(pathOf(spans)), await storedText(restored)]).toEqual(before);
});
