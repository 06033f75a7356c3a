import type { QueueItem, QueueReply } from '../../grader-service/index.js';
import type { Client } from '../client.js';
import type { Filter } from '../options.js';
import { count, drained, paintStatus, plain, printJson, printLine, table } from '../output.js';

const SHOWN = 50;

export function describeQueue({ waiting, misses }: QueueReply): string {
  const left = `${count(waiting, 'flagged trace')} to review.`;
  if (!misses) return left;
  const percent = (share: number): string => `${Math.round(100 * share)}%`;
  const interval = `95% interval ${percent(misses.low)} to ${percent(misses.high)}`;
  return `${left} Miss rate ${percent(misses.rate)}: ${misses.count} of ${misses.total} sampled (${interval}).`;
}

export async function listQueue(
  client: Client,
  filter: Filter,
  options: { json?: boolean; limit?: number },
): Promise<void> {
  const limit = options.limit ?? (options.json ? Number.POSITIVE_INFINITY : SHOWN);
  // An arrival between two pages pushes an entry from one onto the next.
  const listed = new Set<string>();
  const rows: (string | number)[][] = [];
  for await (const item of client.pages<QueueItem>('/api/review', { ...filter, limit: Math.min(limit, 1000) })) {
    if (listed.has(item.traceId)) continue;
    listed.add(item.traceId);
    if (options.json) printJson(item);
    else rows.push(rowOf(item));
    if (listed.size === limit) break;
    await drained();
  }
  if (options.json) return;
  if (rows.length > 0) printLine(`${table(['trace', 'status', 'risk', 'alike', 'agent', 'why'], rows)}\n`);
  printLine(describeQueue(await client.get('/api/review', { ...filter, limit: 1 })));
  if (rows.length === limit) printLine('Raise --limit to list more.');
}

function rowOf({ traceId, status, risk, groupSize, agent, reason, rules }: QueueItem): (string | number)[] {
  const broken = rules.join(', ') || 'no finding';
  const why = { flagged: broken, reopened: `reopened: ${broken}`, sample: 'sampled at random' }[reason];
  return [plain(traceId), paintStatus(status), Math.round(risk), groupSize, plain(agent, 24), plain(why, 70)];
}
