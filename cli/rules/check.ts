import type { Command } from 'commander';
import colors from 'picocolors';
import {
  checkRules,
  DEFAULT_PACK,
  formatProblem,
  loadRules,
  type Problem,
  RuleFileError,
  toolsBlock,
} from '../../rules/index.js';
import { EXIT, raiseExitCode } from '../exit.js';
import { addFilterOptions, jsonOption, rulesOption, urlOption } from '../options.js';
import { count, plain, printJson, printLine } from '../output.js';
import { hasFilter, type InputOptions, sortPaths, tracesOf } from './inputs.js';

interface Options extends InputOptions {
  json?: boolean;
  strict?: boolean;
}

export function defineCheck(command: Command): void {
  command
    .argument('[path...]', 'rule files (YAML), and trace files to check their names against')
    .addOption(rulesOption())
    .addOption(jsonOption())
    .option('--strict', 'exit 1 on a warning');
  addFilterOptions(command).addOption(urlOption()).action(check);
}

async function check(paths: string[], options: Options, command: Command): Promise<void> {
  const named = sortPaths(paths, options);
  const rules = await loadRules(named.rules).catch((error: unknown) => {
    if (!(error instanceof RuleFileError) || !options.json) throw error;
    for (const problem of error.problems) printJson({ level: 'error', ...problem });
    raiseExitCode(EXIT.broken);
  });
  if (!rules) return;
  const hasTraces = named.traces.length > 0 || hasFilter(options) || command.getOptionValueSource('url') === 'cli';
  const { warnings, guessed } = await checkRules(
    rules,
    hasTraces ? tracesOf(named.traces, options, 'Checking') : undefined,
  );
  if (warnings.length > 0 && options.strict) raiseExitCode(EXIT.failed);
  for (const warning of warnings) options.json ? printJson({ level: 'warning', ...warning }) : printWarning(warning);
  if (options.json) {
    for (const tool of guessed) printJson({ level: 'guess', ...tool });
    return;
  }
  if (guessed.length > 0) {
    printLine(
      `The effect of ${count(guessed.length, 'tool')} is only a guess. Correct this, and add it to your rules:\n`,
    );
    printLine(`${toolsBlock(guessed.map((one) => ({ ...one, tool: plain(one.tool) })))}\n`);
  }
  const slow = rules.rules.filter(({ isCompiled }) => !isCompiled).map(({ id }) => id);
  if (slow.length > 0) printLine(colors.dim(`On the slower interpreter: ${slow.join(', ')}.`));
  const where = plain(named.rules.join(', ') || DEFAULT_PACK);
  printLine(`${count(rules.rules.length, 'rule')} in ${where}: no errors, ${count(warnings.length, 'warning')}.`);
}

function printWarning(warning: Problem): void {
  const message = `${colors.yellow('warning:')} ${plain(warning.message)}`;
  printLine(formatProblem({ ...warning, file: plain(warning.file), message }));
}
