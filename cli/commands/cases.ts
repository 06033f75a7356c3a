import { type Command, Option } from 'commander';
import { type CaseListing, listCases, promoteCases, TIERS, type Tier } from '../../cases/index.js';
import { type ExportOptions, exportTraces } from '../case-export.js';
import { EXIT, raiseExitCode } from '../exit.js';
import { addFilterOptions, jsonOption, rulesOption, urlOption } from '../options.js';
import { count, plain, printJson, printLine, table } from '../output.js';

type Json = { json?: boolean };

export function define(command: Command): void {
  addFilterOptions(command.command('export'))
    .description('write a de-identified case for each kind of failure')
    .argument('[traces...]', 'trace ids, or trace files; with neither, the flagged traces that match the filter')
    .requiredOption('--out <folder>', 'where the cases go')
    .addOption(rulesOption())
    .option('--keep-personal', 'leave personal details and secrets in')
    .addOption(urlOption())
    .addOption(jsonOption())
    .action(async (names: string[], options: ExportOptions & Json) => {
      const files = await exportTraces(names, options);
      if (files.length === 0) console.error('No flagged trace matches, so no case was written.');
      for (const one of files) {
        if (options.json) printJson(one);
        else printLine(plain(`${one.created ? 'Wrote' : 'Kept'} ${one.file} (${count(one.count, 'trace')})`));
        for (const warning of one.warnings) console.error(`  ${plain(warning)}`);
      }
    });

  command
    .command('list')
    .description('list cases')
    .argument('[cases]', 'a case file, or a folder of them', 'cases')
    .addOption(jsonOption())
    .action(async (path: string, options: Json) => printCases(await listCases(path), options));

  command
    .command('promote')
    .description('move cases up a tier: exploration, regression, smoke')
    .argument('<cases>', 'a case file, or a folder of them')
    .argument('[ids...]', 'of cases or variants; not needed where there is one case')
    .addOption(new Option('--to <tier>', 'this tier instead of the next').choices(TIERS))
    .addOption(jsonOption())
    .action(async (path: string, ids: string[], options: { to?: Tier } & Json) => {
      for (const move of await promoteCases(path, ids, options.to)) {
        if (options.json) printJson(move);
        else printLine(plain(`${move.id}: ${move.from === move.to ? 'already' : `${move.from} to`} ${move.to}`));
      }
    });

  command
    .command('stale')
    .description('list cases whose ground truth is due for review')
    .argument('[cases]', 'a case file, or a folder of them', 'cases')
    .option('--strict', 'exit 1 when there are any')
    .addOption(jsonOption())
    .action(async (path: string, options: { strict?: boolean } & Json) => {
      const stale = (await listCases(path)).filter((one) => one.stale);
      if (stale.length > 0 || options.json) printCases(stale, options);
      if (!options.json) {
        printLine(stale.length > 0 ? '\nCheck each, then set its "reviewed" to today.' : 'No case is due for review.');
      }
      if (options.strict && stale.length > 0) raiseExitCode(EXIT.failed);
    });
}

function printCases(cases: CaseListing[], { json }: Json): void {
  if (json) {
    for (const one of cases) printJson(one);
    return;
  }
  const rows = cases.map(({ id, tier, variants, category, count, due, file }) =>
    [id, tier, variants.length || '', category, count, due ?? 'never reviewed', file].map((cell) =>
      plain(String(cell ?? '')),
    ),
  );
  printLine(table(['case', 'tier', 'variants', 'category', 'traces', 'review due', 'file'], rows));
}
