import type { Command } from 'commander';
import { Client } from '../client.js';
import { addFilterOptions, filterOf, jsonOption, urlOption } from '../options.js';
import { count, paintStatus, printJson, printLine, progressBar, table } from '../output.js';

interface Page {
  items: { traceId: string; before: string; after: string }[];
  next: string | null;
}

export function define(command: Command): void {
  addFilterOptions(command)
    .argument('[trace-id...]', 'only these traces (default: all that match the options)')
    .addOption(urlOption())
    .addOption(jsonOption())
    .action(regrade);
}

async function regrade(ids: string[], options: { url: string; json?: boolean }): Promise<void> {
  const client = new Client(options.url);
  const filter = { ...filterOf(options), ...(ids.length > 0 && { ids }) };
  const { count: total } = await client.get<{ count: number }>('/api/count', filter);
  const bar = progressBar('Regrading');
  const changes = new Map<string, { before: string; after: string; traces: number }>();
  let regraded = 0;
  let cursor: string | undefined;
  try {
    do {
      const page = await client.post<Page>('/api/regrade', { ...filter, cursor });
      for (const { before, after } of page.items.filter((item) => item.before !== item.after)) {
        const key = `${before} ${after}`;
        changes.set(key, { before, after, traces: (changes.get(key)?.traces ?? 0) + 1 });
      }
      regraded += page.items.length;
      bar.update(regraded, total);
      cursor = page.next ?? undefined;
    } while (cursor);
  } finally {
    bar.stop();
  }
  if (options.json) return printJson({ regraded, changes: [...changes.values()] });
  const rows = [...changes.values()].map(({ before, after, traces }) => [
    traces,
    paintStatus(before),
    paintStatus(after),
  ]);
  printLine(`Regraded ${count(regraded, 'trace')}${rows.length > 0 ? '.\n' : '; no status changed.'}`);
  if (rows.length > 0) printLine(table(['traces', 'was', 'now'], rows));
}
