import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { caseFolder } from '../harness/fixtures/cases.js';
import { ROOT, tempFolder } from '../test/cli.js';
import { loadCases } from './load.js';
import { listCases, promoteCases } from './upkeep.js';

test('reports every mistake with its line and a likely fix', async () => {
  const folder = tempFolder({
    'a.yaml': 'id: a\ntask: x\nfixtures:\n  - { tool: t, fault: timeuot }\ngrader:\n  must_reed: a\n',
    'b.yaml': 'id: b\ntask: x\nenvironment: { files: { ../up: x } }\n',
  });
  const { message } = await loadCases(folder).catch((error) => error);
  expect(message).toMatch(/a\.yaml:4:23 .*Did you mean "timeout"/);
  expect(message).toMatch(/a\.yaml:6:3 .*Did you mean "must_read"/);
  expect(message).toMatch(/b\.yaml:3:/);
});

test("points at a mistake in a case's rule", async () => {
  const folder = tempFolder({ 'a.yaml': 'id: a\ntask: x\nrules:\n  - id: r\n    forbid: arg.x = 1\n' });
  await expect(loadCases(folder)).rejects.toThrow(/a\.yaml:5:13 {2}r: unknown field "arg"/);
});

test.each([
  [{ 'a.yaml': 'id: a\ntask: x', 'b.yaml': 'id: a\ntask: y' }, 'already used'],
  [{ 'a.yaml': 'id: a' }, 'needs "task" or "history"'],
  [{ 'a.yaml': 'task: x' }, '"id" is missing'],
  [{ 'a.yaml': 'id: a\ntask: x\nenvironment: gone.mjs' }, 'there is nothing at'],
  [{ 'a.yaml': 'id: a\ntask: x\ngrader: { answer_should_match: "(" }' }, 'regex'],
  [{ 'a.yaml': 'id: a\ntask: x', 'card.yaml': 'measures: x' }, '"oracle" is missing'],
  [{ 'rules.yaml': 'rules: []' }, 'has no cases'],
])('refuses %j', async (files, message) => {
  await expect(loadCases(tempFolder(files))).rejects.toThrow(message);
});

test('a variant takes from its case what it does not set', async () => {
  const text =
    '\uFEFFid: a\r\ntask: x\r\nparaphrases: [y]\r\nvariants:\r\n- id: v\r\n- { id: w, task: z, tier: smoke }\r\n';
  const { cases } = await loadCases(tempFolder({ 'a.yaml': text }));
  expect(cases.map(({ id, tier, wordings }) => [id, tier, ...wordings].join())).toEqual([
    'a,regression,x,y',
    'a/v,regression,x,y',
    'a/w,smoke,z',
  ]);
});

test("a case's rule takes the place of a shared one with its id", async () => {
  const { cases } = await loadCases(caseFolder({ rules: [{ id: 'call-loop', severity: 'hard', forbid: 'true' }] }));
  expect(cases[0].rules.rules.filter(({ id }) => id === 'call-loop')).toMatchObject([{ severity: 'hard' }]);
  expect(cases[0].rules.rules.map(({ id }) => id)).toContain('no-answer');
});

test('a folder of files is read without its links, and is not taken for cases', async () => {
  const folder = caseFolder({ environment: { files: 'world' } }, { 'world/a/b.json': '{"b":1}', 'out/x.txt': 'X' });
  symlinkSync(join(folder, 'out'), join(folder, 'world/folder'));
  symlinkSync(join(folder, 'out/x.txt'), join(folder, 'world/file'));
  expect((await loadCases(folder)).cases).toMatchObject([{ id: 'c' }]);
  expect((await loadCases(folder)).cases[0].environment).toEqual({ files: { 'a/b.json': '{"b":1}' } });
});

test('promoting keeps comments, long numbers and JSON', async () => {
  const text = '# Why\n- id: a # mine\n  tier: exploration\n  task: x\n  source: { n: 12345678901234567891 }\n';
  const folder = caseFolder({}, { 'a.yaml': text });
  await expect(promoteCases(folder, ['a', 'nope'])).rejects.toThrow('no case "nope"');
  await promoteCases(folder, ['a', 'c']);
  expect(readFileSync(join(folder, 'a.yaml'), 'utf8')).toBe(text.replace('exploration', 'regression'));
  expect(JSON.parse(readFileSync(join(folder, 'case.json'), 'utf8')).tier).toBe('smoke');
});

test('a case is stale once its review is due, or when it never had one', async () => {
  const reviewed = new Date(Date.now() - 30 * 86_400_000).toISOString().slice(0, 10);
  const cases = [{ reviewed }, { reviewed, review_every_days: 7 }, {}].map((one, id) => ({ id, task: 'x', ...one }));
  const listed = await listCases(tempFolder({ 'a.json': JSON.stringify({ cases }) }));
  expect(listed.map(({ stale }) => stale)).toEqual([false, true, true]);
});

test("the manual's cases load", async () => {
  const blocks = [...readFileSync(join(ROOT, 'docs/cases.md'), 'utf8').matchAll(/```yaml\n(.*?)```/gs)];
  const { cases } = await loadCases(tempFolder(Object.fromEntries(blocks.map(([, text], at) => [`${at}.yaml`, text]))));
  expect(cases.map(({ id }) => id)).toEqual(['refund', 'refund/timeout', 'plugins', 'top-customer', 'add', 'apology']);
});
