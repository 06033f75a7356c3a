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
      'show what is newly flagged and cleared, against these rules (may repeat) or the "stored" verdicts',
      (path: string, paths: string[] | undefined) => [...(paths ?? []), path],
    )
    .addOption(jsonOption());
  addFilterOptions(command).addOption(urlOption()).action(run);
}

async function run(paths: string[], options: Options): Promise<void> {
  const named = sortPaths(paths, options);
  const rules = await loadRules(named.rules);
  const isStored = options.baseline?.join() === 'stored';
  if (isStored && named.traces.length > 0)
    throw new Error('Files have no stored verdicts. Name rules as the --baseline.');
  const baseline = isStored ? 'stored' : options.baseline && (await loadRules(options.baseline));
  const report = await backtest(tracesOf(named.traces, options, 'Backtesting'), rules, { baseline });
  if (report.traces === 0) throw new Error('There is no trace to backtest on. Name trace files, or widen the filters.');
  if (options.json) printJson(report);
  else printLine(formatBacktest(report));
}
