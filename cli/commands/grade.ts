import type { Command } from 'commander';
import { declare, grade, loadRules } from '../../rules/index.js';
import { EXIT, raiseExitCode } from '../exit.js';
import { entriesOf } from '../files.js';
import { jsonOption, rulesOption } from '../options.js';
import { count, drained, printLine } from '../output.js';
import { Summary } from '../summary.js';
import { formatTrace } from '../timeline.js';

interface Options {
  rules?: string[];
  json?: boolean;
  strict?: boolean;
  all?: boolean;
}

const SHOWN = 20;
/** Verdicts are printed several at a time, since each write is a system call. */
const LINES_A_WRITE = 64;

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
  const lines: string[] = [];
  try {
    for await (const entry of entriesOf(files, 'Grading')) {
      if (!entry.gradable) {
        ungraded.traces++;
        ungraded.hint ||= entry.trace.hints?.[0] ?? '';
        continue;
      }
      const verdict = await grade(entry.trace, rules);
      summary.add(verdict);
      if (verdict.status === 'fail' || (options.strict && verdict.status !== 'pass')) raiseExitCode(EXIT.failed);
      if (options.json) {
        if (lines.push(JSON.stringify(verdict)) === LINES_A_WRITE) await flush(lines);
      } else if (verdict.status !== 'pass' && (++notPassed <= SHOWN || options.all)) {
        printLine(`${formatTrace({ ...entry, trace: await declare(entry.trace, rules) }, verdict, 'fold')}\n`);
        await drained();
      }
    }
  } finally {
    await flush(lines);
  }
  if (notPassed > SHOWN && !options.all) printLine(`${notPassed - SHOWN} more did not pass; --all shows them.\n`);
  if (!options.json && summary.total > 0) printLine(String(summary));
  if (ungraded.traces > 0) console.error(`Not graded: ${count(ungraded.traces, 'trace')}. ${ungraded.hint}`);
  // A gate that graded nothing has shown nothing.
  if (summary.total === 0) raiseExitCode(EXIT.broken);
}

function flush(lines: string[]): Promise<void> {
  if (lines.length > 0) printLine(lines.splice(0).join('\n'));
  return drained();
}
