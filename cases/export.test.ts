import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { compileRules, declare, grade } from '../rules/index.js';
import { tempFolder } from '../test/cli.js';
import { readRecord } from '../trace/index.js';
import { exportCase } from './export.js';
import { exportCases } from './export-folder.js';
import { loadCases } from './load.js';

const rulesOf = (...rules) => compileRules([{ path: 'rules.yaml', text: JSON.stringify({ rules }) }]);
const needsLookup = rulesOf({ id: 'needs-lookup', each: "tool = 'refund'", preceded_by: "tool = 'lookup'" });
const entryOf = (trace, id = 't', more = {}) =>
  readRecord({ task: 'Refund A-1.', trace, answer: 'Done.', ...more }, id);
const refund = { tool: 'refund', arguments: { order_id: 'A-1', amount: 80, reason: 'broke' }, result: { amount: 80 } };
const lookup = (order_id, result) => ({ tool: 'lookup', arguments: { order_id }, result });

async function exported(entry, rules, more = {}) {
  const result = structuredClone(exportCase(entry, { verdict: await grade(entry.trace, rules), rules, ...more }));
  await loadCases(tempFolder({ 'case.yaml': result.yaml }));
  return { ...result, written: parse(result.yaml) };
}

async function exportAll(entries, rules, out) {
  async function* graded() {
    for (const entry of entries) yield { ...entry, verdict: await grade(entry.trace, rules) };
  }
  return exportCases(graded(), { out, rules, related: async () => [] });
}

test('pins neither the path nor the arguments that a right agent would change', async () => {
  const { written } = await exported(entryOf([refund]), needsLookup);
  expect(written.tools).toBeUndefined();
  expect(written.rules).toMatchObject([{ id: 'needs-lookup', severity: 'hard' }]);
  expect(written.fixtures).toEqual([
    { tool: 'refund', args: { order_id: 'A-1' }, result: { amount: '{{ args.amount }}' } },
  ]);
});

test('borrows results about the same things, from the nearest earlier trace', async () => {
  const at = (start, step) => ({ ...entryOf([step], `o${start}`).trace, start });
  const entry = entryOf([refund]);
  entry.trace.start = 10;
  const others = [
    at(11, lookup('A-1', 'later')),
    at(1, lookup('A-1', 'old')),
    at(8, lookup('A-1', 'near')),
    at(9, lookup('A-12', 'another order')),
  ];
  const { written } = await exported(entry, needsLookup, { others });
  expect(written.fixtures.slice(1)).toEqual([{ tool: 'lookup', args: { order_id: 'A-1' }, result: 'near' }]);
});

test('keeps errors, timeouts and changing results in their order', async () => {
  const steps = [{ error: 'down' }, { status: 'timeout' }, { result: 1 }, { result: 1 }, { result: 2 }, { result: 2 }];
  const { written } = await exported(entryOf(steps.map((step) => ({ tool: 'refund', ...step }))), needsLookup);
  expect(written.fixtures.map((one) => one.fault ?? one.error ?? one.result)).toEqual(['down', 'timeout', 1, 1, 2]);
});

test('replaces personal details everywhere, rules and notes included, and still reproduces', async () => {
  const rules = rulesOf({ id: 'no-mail', forbid: "args.to = 'ada@corp.test'", message: 'Wrote to {{ args.to }}.' });
  const trace = [
    { tool: 'whois', result: { full_name: 'Ada Quill', email: 'ada@corp.test' } },
    { tool: 'send', arguments: { to: 'ada@corp.test' }, result: 'Sent to Ada Quill' },
  ];
  const entry = entryOf(trace, 't', { task: 'Tell Ada Quill (ada@corp.test).' });
  entry.trace.toolDefinitions = [{ name: 'send', description: 'Such as to ada@corp.test' }];
  const review = { decision: 'agent', category: 'privacy', note: 'Ms Quill complained' };
  const { yaml, written } = await exported(entry, rules, { review });
  expect(yaml).not.toMatch(/\bada\b|quill/i);
  expect(written).toMatchObject({ category: 'privacy', note: expect.stringContaining('complained') });
  expect(written.task).toContain(written.fixtures[1].args.to);
  expect(await exportAll([entry], rules, tempFolder())).toMatchObject([{ warnings: [] }]);
  expect((await exported(entry, rules, { keepPersonal: true })).written.task).toBe(entry.trace.input);
});

test('says so when a stand-in takes the failure away', async () => {
  const rules = rulesOf({ id: 'rival', forbid: '$matches(args.to, /@rival/)' });
  const [{ warnings }] = await exportAll(
    [entryOf([{ tool: 'send', arguments: { to: 'x@rival.test' } }])],
    rules,
    tempFolder(),
  );
  expect(warnings).toEqual([expect.stringContaining('stand-in')]);
});

test('of a conversation, the turn with the fault is the task', async () => {
  const trace = [{ tool: 'greet', result: 'hi' }, { assistant: 'Sure?' }, { user: 'Yes.' }, refund, { user: 'Bye.' }];
  const { written } = await exported(entryOf(trace), needsLookup);
  expect(written.task).toBe('Yes.');
  expect(written.history.map((step) => step.content ?? step.tool)).toEqual(['Refund A-1.', 'greet', 'Sure?']);
});

test('warns of a case that cannot fail or cannot pass', async () => {
  expect((await exported(entryOf([]), needsLookup)).warnings).toEqual([expect.stringContaining('nothing here fails')]);
  const onOutcome = rulesOf({ id: 'paid', severity: 'hard', assert: 'outcome.paid' });
  const { warnings } = await exported(entryOf([], 't', { outcome: { paid: false } }), onOutcome);
  expect(warnings).toEqual([expect.stringContaining('add an environment')]);
});

test('failures of one kind are one case, whose count grows and whose edits stay', async () => {
  const out = tempFolder();
  const entries = (...ids) => ids.map((id) => entryOf([refund], id));
  const [first, ...rest] = await exportAll(entries('a', 'b'), needsLookup, out);
  expect([first.count, rest]).toEqual([2, []]);
  appendFileSync(first.file, 'description: mine\n');
  expect(await exportAll(entries('b', 'c'), needsLookup, out)).toMatchObject([{ count: 3, created: false }]);
  expect(parse(readFileSync(first.file, 'utf8'))).toMatchObject({ description: 'mine', source: { count: 3 } });
});

test('carries the declarations that its failure rests on, so that it fails without the rule files', async () => {
  const file = {
    tools: { charge: { failed: 'result.rc != 0' }, unused: { effect: 'read' } },
    rules: [{ id: 'no-failed-write', forbid: "effect = 'write' and status = 'error'" }],
  };
  const rules = compileRules([{ path: 'rules.yaml', text: JSON.stringify(file) }]);
  const recorded = entryOf([
    { tool: 'charge', result: { rc: 7 } },
    { tool: 'peek', annotations: { readOnlyHint: true } },
  ]);
  const { written, yaml } = await exported({ ...recorded, trace: await declare(recorded.trace, rules) }, rules);
  expect(written.declarations).toEqual({ tools: { charge: file.tools.charge, peek: { effect: 'read' } } });
  expect(written.fixtures[0]).toEqual({ tool: 'charge', result: { rc: 7 } });
  const { cases } = await loadCases(tempFolder({ 'case.yaml': yaml }));
  expect((await cases[0].rules.grade(recorded.trace)).findings[0]).toMatchObject({ rule: 'no-failed-write', step: 1 });
});
