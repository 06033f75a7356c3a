import type { Command } from 'commander';
import { grade, loadRules } from '../../rules/index.js';
import { EXIT, raiseExitCode } from '../exit.js';
import { entriesOf } from '../files.js';
import { jsonOption, rulesOption } from '../options.js';
import { count, drained, printJson, printLine } from '../output.js';
import { Summary } from '../summary.js';
import { formatTrace } from '../timeline.js';

interface Options {
  rules?: string[];
  json?: boolean;
  strict?: boolean;
  all?: boolean;
}

const SHOWN = 20;

export function define(command: Command): void {
  command
    .argument('<file...>', 'trace files or folders; - for standard input')
    .addOption(rulesOption())
    .addOption(jsonOption())
    .option('--strict', 'exit 1 on anything but a pass')
    .option('--all', `show every trace that did not pass, not only the first ${SHOWN}`)
    .action(gradeFiles);
}

async function gradeFiles(files: string[], options: Options): Promise<void> {
  const rules = await loadRules(options.rules);
  const summary = new Summary();
  const ungraded = { traces: 0, hint: '' };
  let notPassed = 0;
  for await (const entry of entriesOf(files, 'Grading')) {
    if (!entry.gradable) {
      ungraded.traces++;
      ungraded.hint ||= entry.trace.hints?.[0] ?? '';
      continue;
    }
    const verdict = await grade(entry.trace, rules);
    summary.add(verdict);
    if (verdict.status === 'fail' || (options.strict && verdict.status !== 'pass')) raiseExitCode(EXIT.failed);
    if (options.json) printJson(verdict);
    else if (verdict.status !== 'pass' && (++notPassed <= SHOWN || options.all)) {
      printLine(`${formatTrace(entry, verdict, 'fold')}\n`);
    }
    await drained();
  }
  if (notPassed > SHOWN && !options.all) printLine(`${notPassed - SHOWN} more did not pass; --all shows them.\n`);
  if (!options.json && summary.total > 0) printLine(String(summary));
  if (ungraded.traces > 0) console.error(`Not graded: ${count(ungraded.traces, 'trace')}. ${ungraded.hint}`);
  // A gate that graded nothing has shown nothing.
  if (summary.total === 0) raiseExitCode(EXIT.broken);
}
