import { once } from 'node:events';
import { createRequire } from 'node:module';
import { stripVTControlCharacters } from 'node:util';
import colors from 'picocolors';

const require = createRequire(import.meta.url);

export function printLine(text = ''): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  printLine(JSON.stringify(value));
}

/** Waits while a slow reader leaves output in memory. Loops that print without bound call it. */
export async function drained(): Promise<void> {
  if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
}

/** Users' text on one line, with nothing that a terminal would act on, cut to `length` characters. */
export function plain(text: string, length = Number.POSITIVE_INFINITY): string {
  const line = text
    .slice(0, length * 4)
    .replace(/\s+/g, ' ')
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd')
    .trim();
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}

const PAINTS: Record<string, (text: string) => string> = {
  fail: colors.red,
  error: colors.red,
  timeout: colors.red,
  suspect: colors.yellow,
  inconclusive: colors.blue,
  unknown: colors.blue,
  // Neither is a failure.
  waiting: colors.cyan,
  denied: colors.magenta,
  pass: colors.green,
  ok: colors.green,
};

export function paintStatus(status: string, text = status): string {
  return (PAINTS[status] ?? colors.dim)(text);
}

// Measuring wide characters costs 40 ms to load, which ASCII does not need.
function widthOf(text: string): number {
  const bare = stripVTControlCharacters(text);
  if (/^[ -~…]*$/.test(bare)) return bare.length;
  return (require('string-width') as typeof import('string-width')).default(bare);
}

/** Aligned columns; numbers go to the right. Pass users' text through `plain` first. */
export function table(head: string[], rows: (string | number)[][]): string {
  const cells = [head.map((name) => colors.dim(name)), ...rows.map((row) => row.map(String))];
  const widths = head.map((_, column) => cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? '')), 0));
  const align = (cell: string, column: number): string => {
    const padding = ' '.repeat((widths[column] ?? 0) - widthOf(cell));
    return typeof rows[0]?.[column] === 'number' ? padding + cell : cell + padding;
  };
  return cells.map((row) => row.map(align).join('  ').trimEnd()).join('\n');
}

export interface Progress {
  update(done: number, total: number): void;
  stop(): void;
}

/** A bar on standard error. It shows only in a terminal, and only once the work has taken half a second. */
export function progressBar(label: string): Progress {
  const showAt = process.stderr.isTTY ? Date.now() + 500 : Number.POSITIVE_INFINITY;
  let bar: import('cli-progress').SingleBar | undefined;
  return {
    update(done, total) {
      if (Date.now() < showAt) return;
      if (!bar) {
        const { SingleBar, Presets } = require('cli-progress') as typeof import('cli-progress');
        const format = `${label} {bar} {percentage}% · {eta_formatted} left`;
        bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_grey);
        bar.start(total, done);
      }
      bar.setTotal(total);
      bar.update(done);
    },
    stop: () => bar?.stop(),
  };
}

// The first use of a locale costs 15 ms, which a short run need not pay.
export function withCommas(n: number): string {
  return n < 1000 ? String(n) : n.toLocaleString('en');
}

export function count(n: number, noun: string): string {
  return `${withCommas(n)} ${noun}${n === 1 ? '' : 's'}`;
}
