import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, runCli, tempFolder } from '../../test/cli.js';
import { LOOKUP, REFUND, rulesFile } from '../../test/refund.js';
import { startServer } from '../../test/server.js';
import { otlpRequest, randomId, turnSpans, wireSpan } from '../../test/spans.js';

const rules = ['--rules', rulesFile()];
const record = (case_id: string, ...trace) =>
  JSON.stringify({ case_id, task: 'Refund A-1001.', trace, answer: 'Noted.' });
const GOOD = record('good', LOOKUP, REFUND);
const BAD = record('bad/1', REFUND);
const CUT_SHORT = JSON.stringify(otlpRequest(turnSpans({ calls: [LOOKUP] }).slice(0, 1)));
const NO_AGENT = JSON.stringify(
  otlpRequest([wireSpan({ traceId: randomId(16), spanId: randomId(8) }, 'GET', [1, 2], {})]),
);

test.each([
  ['passes', [GOOD], [], 0],
  ['a failure', [GOOD, BAD], [], 1],
  ['an inconclusive trace', [CUT_SHORT], [], 0],
  ['an inconclusive trace, strictly', [CUT_SHORT], ['--strict'], 1],
  ['a bad record', [BAD, '{"trace":'], [], 2],
  ['nothing to grade', [NO_AGENT], [], 2],
])('the exit code for %s', async (_, lines, flags, code) => {
  expect((await runCli(['grade', '-', ...rules, ...flags], { input: lines.join('\n') })).exitCode).toBe(code);
});

test('people get the timeline with the offending step marked, and a summary', async () => {
  const { stdout } = await runCli(['grade', '-', ...rules], { input: `${GOOD}\n${BAD}` });
  expect(stdout).toMatch(/FAIL bad\/1.*▶ +1 +tool +refund_apply.*✗ needs-lookup/s);
  expect(stdout).toMatch(/1 +needs-lookup \(hard\).*2 traces: 1 fail, 0 suspect, 0 inconclusive, 1 pass/s);
});

test("a trace's text cannot drive the terminal", async () => {
  const input = record('\u001b[2J', { tool: '\u001b]0;title\u0007', result: '\u009b31m\u202e' });
  expect((await runCli(['show', '-'], { input })).stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});

test('grade never loads the database', async () => {
  const watch = "process.on('exit',()=>console.error(process.report.getReport().sharedObjects.join()))";
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(watch)}` };
  const { stderr } = await runCli(['grade', '-'], { input: GOOD, env });
  expect(stderr).toMatch(/libc|libSystem/);
  expect(stderr).not.toMatch(/chdb/);
});

test('import gives the verdicts and traces of grade and show, once however often it runs', async () => {
  const files = [
    join(tempFolder({ 'runs.jsonl': [GOOD, BAD, CUT_SHORT].join('\n') }), 'runs.jsonl'),
    'trace/fixtures/otel-openai.otlp.json',
    'trace/fixtures/otel-openai.logs.otlp.json',
    'trace/fixtures/openinference-openai-noroot.otlp.json',
  ];
  const both = [...rules, '--rules', 'builtin:default'];
  const server = await startServer(both);
  const url = ['--url', server.url];
  for (const _ of [1, 2]) expect((await runCli(['import', ...files, ...url])).stdout).toContain('Imported 7 traces');

  const verdicts = jsonLines((await runCli(['grade', ...files, ...both, '--json'])).stdout);
  const ids = verdicts.map((verdict) => verdict.traceId);
  const stored = await Promise.all(ids.map((id) => server.get(`/api/traces/${encodeURIComponent(id)}`)));
  expect(stored.map((entry) => entry.verdict)).toEqual(verdicts);
  const shown = async (...args) => jsonLines((await runCli(['show', '--json', ...args])).stdout);
  expect(await shown(...ids, ...url)).toEqual(await shown(...files));

  expect(jsonLines((await runCli(['traces', '--json', ...url])).stdout)).toHaveLength(7);
  expect((await runCli(['traces', '--rule', 'needs-lookup', ...url])).stdout).toMatch(/bad\/1 +fail/);
  expect((await runCli(['regrade', '--since', '1h', ...url])).stdout).toBe('Regraded 7 traces; no status changed.');
});

test('with no server, a command says how to start one', async () => {
  const server = await startServer();
  await server.stop();
  const { exitCode, stderr } = await runCli(['traces', '--url', server.url]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Start "tracegrade serve"')]);
});

test('a later import that reuses an id keeps both records', async () => {
  const server = await startServer(rules);
  const second = record('good', REFUND);
  for (const input of [GOOD, second, second, GOOD]) await runCli(['import', '-', '--url', server.url], { input });
  expect((await server.get('/api/traces')).items).toMatchObject([
    { traceId: expect.stringMatching(/^good~/), status: 'fail' },
    { traceId: 'good', status: 'pass' },
  ]);
});
