import type { Command } from 'commander';
import { loadHarness } from '../../harness/index.js';
import { addReportOptions, openRun, type ReportOptions, reportRun } from '../run-reports.js';

export function define(command: Command): void {
  addReportOptions(command)
    .argument('<run>', 'a run of "eval", or transcripts with "case", "trial" and "label"')
    .option('--strict', 'exit 1 unless every trial is a healthy pass')
    .action(async (path: string, options: ReportOptions & { strict?: boolean }) => {
      const { summarize } = await loadHarness();
      const run = await openRun(path);
      await reportRun(summarize({ ...run, strict: options.strict ?? run.strict }), path, options);
    });
}
