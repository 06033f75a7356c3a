import { createRequire } from 'node:module';
import type { Command } from 'commander';
import type { Builder } from 'junit-report-builder';
import colors from 'picocolors';
import { type ExampleResult, loadRules, testRules } from '../../rules/index.js';
import { groupBy } from '../../trace/index.js';
import { EXIT, raiseExitCode } from '../exit.js';
import { jsonOption, rulesOption } from '../options.js';
import { count, paintStatus, plain, printJson, printLine } from '../output.js';

interface Options {
  rules?: string[];
  json?: boolean;
  junit?: string;
  strict?: boolean;
}

export function defineTest(command: Command): void {
  command
    .argument('[path...]', 'rule files or folders, as with --rules')
    .addOption(rulesOption())
    .addOption(jsonOption())
    .option('--junit <file>', 'also write JUnit XML')
    .option('--strict', 'exit 1 when a rule has no example')
    .action(test);
}

async function test(paths: string[], options: Options): Promise<void> {
  const { results, untested, tuned } = await testRules(await loadRules([...(options.rules ?? []), ...paths]));
  if (results.length === 0)
    throw new Error('No rule has an example to run. Add "tests", with "pass" and "fail", to a rule.');
  const failures = results.filter(({ passed }) => !passed);
  if (failures.length > 0 || (options.strict && untested.length > 0)) raiseExitCode(EXIT.failed);
  if (options.junit) writeJunit(options.junit, results);
  if (options.json) return results.forEach(printJson);
  for (const [rule, own] of byRule(results)) {
    const status = own.every(({ passed }) => passed) ? 'pass' : 'fail';
    printLine(`${paintStatus(status)}  ${rule} ${colors.dim(`(${count(own.length, 'example')})`)}`);
    for (const { file, line, name, message } of own.filter(({ passed }) => !passed)) {
      printLine(`      ${plain(`${file}:${line} ${name}: ${message}`)}`);
    }
  }
  if (untested.length > 0) printLine(colors.yellow(`No examples: ${untested.join(', ')}.`));
  if (tuned.length > 0) printLine(colors.dim(`Not run, since an override changes them: ${tuned.join(', ')}.`));
  printLine(`${count(results.length, 'example')}, ${failures.length} failed.`);
}

function byRule(results: ExampleResult[]): Map<string, ExampleResult[]> {
  return groupBy(results, ({ rule }) => rule);
}

function writeJunit(path: string, results: ExampleResult[]): void {
  // Loaded here, since only this option needs it.
  const builder = (createRequire(import.meta.url)('junit-report-builder') as Builder).newBuilder();
  for (const [rule, own] of byRule(results)) {
    const suite = builder.testSuite().name(rule);
    for (const { name, file, message } of own) {
      const example = suite.testCase().className(rule).name(plain(name)).file(plain(file));
      if (message) example.failure(plain(message));
    }
  }
  builder.writeTo(path);
}
