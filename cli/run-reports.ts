import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import colors from 'picocolors';
import type { Block, Cell, Run, Summary, Tone } from '../harness/index.js';
import { loadHarness } from '../harness/index.js';
import { EXIT, raiseExitCode } from './exit.js';
import { declared, entriesOf } from './files.js';
import { jsonOption } from './options.js';
import { plain, printJson, printLine, table } from './output.js';

const PAINTS: Record<Tone, (text: string) => string> = { good: colors.green, warning: colors.yellow, bad: colors.red };

export interface ReportOptions {
  json?: boolean;
  junit?: string;
  markdown?: string;
  html?: string;
}

export function addReportOptions(command: Command): Command {
  return command
    .addOption(jsonOption())
    .option('--junit <file>', 'also write JUnit XML')
    .option('--markdown <file>', 'also write Markdown')
    .option('--html <file>', 'also write one self-contained page, with every trial');
}

/** A run of `eval`, or labelled transcripts. */
export async function openRun(path: string): Promise<Run> {
  const { labelledRun, readRun } = await loadHarness();
  const stats =
    path === '-' ? undefined : await stat(path).catch(() => Promise.reject(new Error(`There is no run at ${path}.`)));
  return (stats?.isFile() ? await readRun(path) : undefined) ?? labelledRun(path, declared(entriesOf([path])));
}

/** Prints a run, writes the reports that were asked for, and sets the exit code by its gates. */
export async function reportRun(summary: Summary, file: string, options: ReportOptions): Promise<void> {
  const { detailBlocks, overviewBlocks, REPORT_FORMATS, withoutSteps } = await loadHarness();
  if (options.json) printJson({ ...summary, run: withoutSteps(summary.run), file });
  else {
    // The verdict comes last, where a terminal leaves it in view.
    printBlocks([...detailBlocks(summary, 'brief'), { kind: 'heading', text: file }, ...overviewBlocks(summary)]);
  }
  if (!summary.ok) raiseExitCode(EXIT.failed);
  for (const [format, render] of Object.entries(REPORT_FORMATS)) {
    const path = options[format as keyof typeof REPORT_FORMATS];
    if (path) await writeReport(path, render(summary));
  }
}

export async function writeReport(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}

export function printBlocks(blocks: Block[]): void {
  printLine(
    blocks
      .map(textOf)
      .join('\n')
      .replace(/\n{3,}/g, '\n\n')
      .replace(/^\n+|\n+$/g, ''),
  );
}

function textOf(block: Block): string {
  switch (block.kind) {
    case 'heading':
      return `\n${colors.bold(plain(block.text))}`;
    case 'line':
      return paint(block);
    case 'table':
      return `${table(
        block.head,
        block.rows.map((row) => row.map(paint)),
      )}\n`;
    case 'code':
      // Indentation matters in YAML that is there to be copied.
      return `${block.text.replace(/^( *)(.*)$/gm, (_, indent, rest) => `  ${indent}${plain(rest)}`)}\n`;
    case 'details':
      return `${paint(block)}\n${block.blocks
        .map(textOf)
        .join('\n')
        .replace(/^(?=.)/gm, '  ')}`;
  }
}

function paint(cell: Cell | { text: string; tone?: Tone }): string {
  if (typeof cell === 'string') return plain(cell);
  return cell.tone ? PAINTS[cell.tone](plain(cell.text)) : plain(cell.text);
}
