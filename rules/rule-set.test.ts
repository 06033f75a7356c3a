import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../test/cli.js';
import { problemsOf, rulesOf, traceOf } from './fixtures/rules.js';
import { compileRules, formatProblem, grade, loadRules } from './index.js';

const rule = (...lines) => `rules:\n  - id: r\n${lines.map((line) => `    ${line}\n`).join('')}`;
const idsOf = ({ rules }) => rules.map(({ id }) => id);

describe('mistakes', () => {
  test.each([
    [rule('forbid: arg.order_id = 1'), '3:13  r: unknown field "arg" in `arg.order_id`. Did you mean "args"?'],
    [rule('assert: "$count(stepz[tool = 1]) = 0"'), '3:21  r: unknown field "stepz". Did you mean "steps"?'],
    [rule('forbid: >-', "  tool = 'a' and", '  reslt.ok'), '5:7  r: unknown field "reslt"'],
    [rule('forbid: output'), 'Did you mean "$trace.output"?'],
    [rule('forbid: tool = refund'), "put it in quotes: 'refund'"],
    [rule('assert: $before[toool]'), 'Did you mean "tool"?'],
    [rule('assert: $step.tool'), '$step needs a step, and the rule has no "each"'],
    [rule('forbid: $contain(tool, 1)'), '3:13  r: unknown function "$contain". Did you mean "$contains"?'],
    [rule('let: { limit: 1 }', 'forbid: $limt'), 'unknown variable "$limt". Did you mean "$limit"?'],
    [rule('forbid: $eval(text)'), '$eval is off'],
    [rule("forbid: tool == 'a'"), 'Equality is "="'],
    [rule('forbid: $contains(text, /(/)'), 'r: '],
    [rule('forbid: true', 'message: Bad {{ arg.x }}'), '4:21  r: unknown field "arg"'],
    [rule('forbid: true', 'message: {{ tool }} is bad'), 'quotes'],
    [rule('forbid: true', 'message: {{ tool }}'), 'quotes'],
    [rule('assert: input ? 1 : 2'), 'Put the whole value in quotes'],
    [rule('assert: tools #$i[$i > 0]'), 'YAML drops "#$i[$i > 0]" as a comment'],
    [rule('forbid: true', 'severty: hard'), '4:5  r: unknown key "severty". Did you mean "severity"?'],
    [rule('forbid: true', 'severity: harrd'), '"severity" must be hard or soft. Did you mean "hard"?'],
    [rule('severity: hard'), 'the rule has no check'],
    [rule('forbid: true', 'require: true'), 'a rule has one check'],
    [rule('preceded_by: true'), '"preceded_by" needs "each"'],
    [rule('each: true'), '"each" only picks steps'],
    [rule('let: { a: $b, b: $a }', 'assert: $a'), 'is defined by itself'],
    [rule('let: { step: 1 }', 'forbid: $step'), 'is taken'],
    [rule(`assert: ${'('.repeat(20_000)}1${')'.repeat(20_000)}`), 'nested too deeply'],
    [rule(`assert: 1${' + 1'.repeat(1500)}`), 'nested too deeply'],
    [`${rule('assert: true')}  - { id: r, assert: true }`, 'the id is already used at rules.yaml:2'],
    ['rules: [{ assert: true }]', '"id" is missing'],
    ['- id: r', 'Put this list under "rules:"'],
    ['rule: []', 'Did you mean "rules"?'],
    ['', 'has no rules'],
    ['include: builtin:default\noverrides: { call-loop: false }', 'must be off or a map of keys'],
    ['risk: { treshold: 1 }', 'Did you mean "threshold"?'],
    ['include: [/etc/hostname]', 'only builtin:default can be included'],
    ['include: builtin:default\noverrides: { call-lop: off }', 'Did you mean "call-loop"?'],
    ['include: builtin:default\noverrides: { call-loop: { let: { limt: 1 } } }', 'Did you mean "limit"?'],
    ['include: builtin:default\noverrides: { call-loop: { severty: hard } }', 'Did you mean "severity"?'],
  ])('mistake %# is explained', (text, expected) => {
    expect(problemsOf(text).map(formatProblem).join('\n')).toContain(expected);
  });

  test('are all reported in one run, in order', () => {
    const text = `${rule('severty: hard', 'forbid: arg')}  - id: s\n    assert: $nope()\nextra: 1`;
    expect(problemsOf(text).map(({ line, rule }) => [line, rule])).toEqual([
      [3, 'r'],
      [4, 'r'],
      [6, 's'],
      [7, undefined],
    ]);
  });
});

describe('YAML', () => {
  test('a BOM, CRLF and comments change neither the hash nor a position', () => {
    const text = rule('forbid: >-', "  tool = '退款'", 'message: 不行');
    const saved = (clean) => `\uFEFF${clean.replaceAll('\n', '\r\n')}\r\n# end`;
    expect(rulesOf(saved(text)).hash).toBe(rulesOf(text).hash);
    expect(problemsOf(saved(rule('forbid: arg')))).toEqual(problemsOf(rule('forbid: arg')));
    expect(rulesOf(text.replace('退款', 'x')).hash).not.toBe(rulesOf(text).hash);
  });

  test('an alias bomb, a cycle, deep nesting and a huge file are refused', () => {
    const levels = Array.from({ length: 12 }, (_, n) => `  a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
    expect(problemsOf(`let:\n  a0: &a0 [x]\n${levels.join('\n')}`)[0].message).toContain('aliases');
    expect(problemsOf('let: &a { b: *a }')[0].message).toContain('nested');
    expect(problemsOf(`let: ${'['.repeat(100_000)}`)[0].message).toContain('nested');
    expect(problemsOf('#'.repeat(17 * 2 ** 20))[0].message).toContain('16 MB');
  });

  test('long integers stay exact, and __proto__ stays data', async () => {
    const rules = rulesOf(
      rule('let: { id: [9007199254740993], map: { __proto__: 1 } }', 'forbid: args.id in $id and $map.__proto__ = 1'),
    );
    const verdict = await grade(traceOf([{ tool: 'a', arguments: { id: '9007199254740993' } }]), rules);
    expect(verdict.findings).toHaveLength(1);
  });
});

describe('sources', () => {
  test('folders and includes load each file once, included ones first', async () => {
    const folder = tempFolder({
      'a.yaml': 'include: [sub/b.yml]\nrules: [{ id: a, assert: true }]',
      'sub/b.yml': 'include: ../a.yaml\nrules: [{ id: b, assert: true }]',
      'a.tests.yaml': 'tests: {}',
      '.hidden/c.yaml': 'nonsense',
    });
    expect(idsOf(await loadRules([folder, join(folder, 'a.yaml')]))).toEqual(['b', 'a']);
  });

  test('a missing file or include is named', async () => {
    const folder = tempFolder({ 'a.yaml': 'include:\n  - gone.yaml' });
    await expect(loadRules(folder)).rejects.toThrow(/a\.yaml:2:5 {2}there is no rule file or folder at .*gone\.yaml/);
    await expect(loadRules('builtin:defaults')).rejects.toThrow('Did you mean "builtin:default"?');
  });

  test('overrides turn off and tune built-in rules', async () => {
    const overrides = { 'no-answer': 'off', 'call-loop': { severity: 'hard', let: { limit: 1 } } };
    const rules = rulesOf({ include: ['builtin:default'], overrides });
    expect(idsOf(rules)).toEqual(idsOf(await loadRules()).filter((id) => id !== 'no-answer'));
    const verdict = await grade(traceOf([{ tool: 'get_a' }, { tool: 'get_a' }]), rules);
    expect(verdict).toMatchObject({ status: 'fail', findings: [{ rule: 'call-loop' }] });
  });

  test('a definition stands alone, and may be loaded beside its original', () => {
    const file = {
      let: { a: '$b', b: 1, unused: 2 },
      rules: [{ id: 'r', assert: '$a = 1', tests: {} }],
      overrides: { r: { severity: 'hard' } },
    };
    const rules = rulesOf(file);
    expect(rules.rules[0].definition).toEqual({ id: 'r', assert: '$a = 1', severity: 'hard', let: { a: '$b', b: 1 } });
    const copy = { rules: [rules.rules[0].definition] };
    const both = compileRules([file, copy].map((data, n) => ({ path: `${n}.json`, text: JSON.stringify(data) })));
    expect([rulesOf(copy).hash, both.hash]).toEqual([rules.hash, rules.hash]);
  });

  test('the default pack is compiled throughout', async () => {
    expect((await loadRules()).rules.filter(({ isCompiled }) => !isCompiled)).toEqual([]);
  });
});
