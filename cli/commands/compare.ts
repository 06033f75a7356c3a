import type { Command } from 'commander';
import { loadHarness } from '../../harness/index.js';
import { EXIT, raiseExitCode } from '../exit.js';
import { jsonOption } from '../options.js';
import { printJson } from '../output.js';
import { openRun, printBlocks, writeReport } from '../run-reports.js';

export function define(command: Command): void {
  command
    .argument('<before>', 'a run of "eval", or labelled transcripts')
    .argument('<after>', 'another, on the same cases; exit 1 when it is worse')
    .addOption(jsonOption())
    .option('--markdown <file>', 'also write Markdown')
    .action(async (before: string, after: string, options: { json?: boolean; markdown?: string }) => {
      const { compareRuns, comparisonBlocks, toMarkdown } = await loadHarness();
      const comparison = compareRuns(await openRun(before), await openRun(after));
      const blocks = comparisonBlocks(comparison);
      if (options.json) printJson(comparison);
      else printBlocks(blocks);
      if (options.markdown) await writeReport(options.markdown, toMarkdown('Comparison of two runs', blocks));
      if (comparison.verdict === 'worse') raiseExitCode(EXIT.failed);
    });
}
