import { existsSync, readFileSync } from 'node:fs';
import { type Json, readRecord, type Trace } from '../../trace/index.js';
import { RuleRun } from '../checks.js';
import { Timeline } from '../expression/timeline.js';
import type { Origin } from '../files/drafts.js';
import { didYouMean, RuleFileError } from '../files/problems.js';
import { type Examples, testsFileSchema } from '../files/schema.js';
import { testsFileOf } from '../files/sources.js';
import { YamlFile } from '../files/yaml.js';
import type { RunnableRule } from '../rule.js';
import type { RuleSet } from '../rule-set.js';
import { declare } from '../tools/declare.js';

type Expectation = keyof Examples;

export interface ExampleResult {
  rule: string;
  name: string;
  expected: Expectation;
  passed: boolean;
  /** What happened instead. */
  message?: string;
  file: string;
  line: number;
}

export interface RuleTests {
  results: ExampleResult[];
  /** Rules with no example. */
  untested: string[];
  /** Rules whose `let` or `when` is overridden: their examples describe the rule as it was, and are not run. */
  tuned: string[];
}

/** Runs each rule, alone, on its own examples: those under its `tests`, and those in its file's `.tests.yaml`. */
export async function testRules(rules: RuleSet): Promise<RuleTests> {
  const tests: RuleTests = { results: [], untested: [], tuned: [] };
  const files = new Set<YamlFile>();
  const beside = new Map<YamlFile, Map<string, Examples & Origin>>();
  for (const { id } of rules.rules) {
    const rule = rules.runnable.find((other) => other.id === id) as RunnableRule;
    const { yaml, path, isTuned } = rule.draft;
    if (!beside.has(yaml)) beside.set(yaml, examplesBeside(yaml, files.add(yaml)));
    const sets = [{ ...rule.examples, yaml, path: [...path, 'tests'] }, beside.get(yaml)?.get(id)];
    const before = tests.results.length;
    for (const set of isTuned ? [] : sets) if (set) tests.results.push(...(await runExamples(rule, set, rules)));
    if (tests.results.length === before) tests[isTuned ? 'tuned' : 'untested'].push(id);
  }
  const problems = [...files].flatMap((file) => file.problems.splice(0));
  if (problems.length > 0) throw new RuleFileError(problems);
  return tests;
}

function examplesBeside(ruleFile: YamlFile, files: Set<YamlFile>): Map<string, Examples & Origin> {
  const file = testsFileOf(ruleFile.file);
  if (!existsSync(file)) return new Map();
  const yaml = new YamlFile(file, readFileSync(file, 'utf8'));
  files.add(yaml);
  const ids = (ruleFile.data as { rules: { id: string }[] }).rules.map(({ id }) => id);
  const entries = Object.entries(yaml.validate(testsFileSchema)?.tests ?? {});
  for (const [id] of entries.filter(([id]) => !ids.includes(id))) {
    yaml.report(['tests', id], `${ruleFile.file} has no rule "${id}".${didYouMean(id, ids)}`, { onKey: true });
  }
  return new Map(entries.map(([id, examples]) => [id, { ...examples, yaml, path: ['tests', id] }]));
}

async function runExamples(rule: RunnableRule, examples: Examples & Origin, rules: RuleSet): Promise<ExampleResult[]> {
  const results: ExampleResult[] = [];
  for (const expected of ['pass', 'fail', 'skip'] as const) {
    for (const [place, record] of (examples[expected] ?? []).entries()) {
      const path = [...examples.path, expected, place];
      const name = record.name ?? `${expected} ${place + 1}`;
      let trace: Trace;
      try {
        trace = readRecord(record as Json, name).trace;
      } catch (error) {
        examples.yaml.report(path, `${(error as Error).message}.`, { rule: rule.id });
        continue;
      }
      const run = new RuleRun(rule, new Timeline(await declare(trace, rules), rule.asks));
      await run.run();
      const message = mismatch(run, expected);
      const { file, line } = examples.yaml.problemAt(path, '');
      results.push({ rule: rule.id, name, expected, passed: !message, ...(message && { message }), file, line });
    }
  }
  return results;
}

function mismatch({ findings, lacked, threw, applied }: RuleRun, expected: Expectation): string | undefined {
  if (threw) return `the rule ${threw}`;
  const actual = findings ? 'fail' : lacked ? 'skip' : 'pass';
  if (actual === expected) return undefined;
  const wanted = { pass: 'no finding', fail: 'a finding', skip: 'a skip' }[expected];
  const nothing = applied ? 'the rule held' : 'the rule did not apply: "when" was false, or "each" matched no step';
  const got = { fail: `got: ${findings?.[0]?.message}`, skip: `it was skipped: ${lacked}`, pass: nothing }[actual];
  return `expected ${wanted}, but ${got}`;
}
