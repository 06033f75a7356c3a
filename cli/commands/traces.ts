import type { Command } from 'commander';
import type { TraceSummary } from '../../store/index.js';
import { Client } from '../client.js';
import { addFilterOptions, filterOf, jsonOption, positiveInteger, urlOption } from '../options.js';
import { drained, paintStatus, plain, printJson, printLine, table } from '../output.js';

interface Options {
  url: string;
  json?: boolean;
  limit?: number;
  where?: string;
}

const SHOWN = 50;

export function define(command: Command): void {
  addFilterOptions(command)
    .option('--where <jsonata>', "for which this is true, in the rule language: $count(tools[status = 'error']) > 1")
    .option('--limit <n>', `at most this many (default: ${SHOWN}; with --json, all)`, positiveInteger)
    .addOption(urlOption())
    .addOption(jsonOption())
    .action(list);
}

async function list(options: Options): Promise<void> {
  const client = new Client(options.url);
  const filter = filterOf(options);
  const limit = options.limit ?? (options.json ? Number.POSITIVE_INFINITY : SHOWN);
  const where = options.where === undefined ? undefined : new (await import('../where.js')).Where(options.where);
  const summaries = where
    ? where.search(client, filter, limit + 1)
    : client.pages<TraceSummary>('/api/traces', { ...filter, limit: Math.min(limit + 1, 1000) });
  const rows: (string | number)[][] = [];
  let seen = 0;
  for await (const summary of summaries) {
    if (++seen > limit) break;
    if (options.json) printJson(summary);
    else rows.push(rowOf(summary));
    await drained();
  }
  if (!options.json) printRows(rows, seen > limit);
  for (const remark of where?.remarks() ?? []) console.error(remark);
}

function printRows(rows: (string | number)[][], hasMore: boolean): void {
  const head = ['received (UTC)', 'trace', 'status', 'risk', 'agent', 'findings, or input'];
  printLine(rows.length > 0 ? table(head, rows) : 'No trace matches.');
  if (hasMore) printLine('\nThere are more; raise --limit to see them.');
}

function rowOf({ received, traceId, status, risk, agent, rules, input }: TraceSummary): (string | number)[] {
  const time = new Date(received).toISOString().slice(0, 19).replace('T', ' ');
  return [
    time,
    plain(traceId),
    paintStatus(status),
    Math.round(risk),
    plain(agent, 24),
    plain(rules.join(', ') || input, 60),
  ];
}
