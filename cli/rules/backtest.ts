import type { Command } from 'commander';
import { backtest, loadRules } from '../../rules/index.js';
import { addFilterOptions, jsonOption, rulesOption, urlOption } from '../options.js';
import { printJson, printLine } from '../output.js';
import { formatBacktest } from './backtest-report.js';
import { type InputOptions, sortPaths, tracesOf } from './inputs.js';

interface Options extends InputOptions {
  baseline?: string[];
  json?: boolean;
}

export function defineBacktest(command: Command): void {
  command
    .argument('[path...]', 'trace files or folders; with none, the stored traces that the filters pick')
    .addOption(rulesOption())
    .option(
      '--baseline <path>',
      'the rules before an edit, to show what it newly flags and clears; may repeat',
      (path: string, paths: string[] | undefined) => [...(paths ?? []), path],
    )
    .addOption(jsonOption());
  addFilterOptions(command).addOption(urlOption()).action(run);
}

async function run(paths: string[], options: Options): Promise<void> {
  const named = sortPaths(paths, options);
  const rules = await loadRules(named.rules);
  const baseline = options.baseline && (await loadRules(options.baseline));
  const report = await backtest(tracesOf(named.traces, options, 'Backtesting'), rules, { baseline });
  if (report.traces === 0) throw new Error('There is no trace to backtest on. Name trace files, or widen the filters.');
  if (options.json) printJson(report);
  else printLine(formatBacktest(report));
}
