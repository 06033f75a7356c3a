import colors from 'picocolors';
import type { QueueItem, QueueReply } from '../../grader-service/index.js';
import type { Decided, Decision } from '../../store/index.js';
import type { Client, StoredEntry } from '../client.js';
import type { Filter } from '../options.js';
import { count, plain, printLine } from '../output.js';
import { formatTrace } from '../timeline.js';
import { readKey, readLine } from './keyboard.js';
import { describeQueue } from './list.js';

const WORDS: Record<Decision, string> = {
  agent: 'the agent was wrong',
  rule: 'the rule was wrong',
  contract: 'the contract was wrong',
  fine: 'nothing was wrong',
};
const REASONS: Record<QueueItem['reason'], string> = {
  flagged: '',
  reopened: 'Reopened: it has a hard finding that came after its decision.',
  sample: 'It passed, and was drawn at random to measure what the rules miss.',
};

const option = (key: string, text: string): string => `${colors.cyan(`[${key}]`)} ${text}`;

interface Ruling {
  decision: Decision;
  category: string;
  note: string;
  wholeGroup: boolean;
}

/** Shows the queue's traces one by one. The queue is read again each time, so it keeps up with other reviewers. */
export async function reviewInTerminal(client: Client, filter: Filter): Promise<void> {
  const skipped = new Set<string>();
  const made: (Decided & { traceId: string })[] = [];
  const undo = async (): Promise<string | undefined> => {
    const last = made.pop();
    await client.post('/api/review/undo', { receipt: last?.receipt });
    printLine('Undone.');
    return last?.traceId;
  };
  let wanted: string | undefined;
  for (;;) {
    const queue = await client.get<QueueReply>('/api/review', { ...filter, limit: Math.min(1000, skipped.size + 50) });
    const item =
      queue.items.find(({ traceId }) => traceId === wanted) ?? queue.items.find(({ traceId }) => !skipped.has(traceId));
    printLine(`\n${colors.bold(describeQueue(queue))}`);
    if (!item) {
      if (made.length === 0) return;
      // The last decision can be a slip too.
      printLine(`${option('u', 'undo')}  ${option('q', 'quit')}`);
      if ((await readKey()).toLowerCase() !== 'u') return;
      wanted = await undo();
      continue;
    }
    const path = `/api/traces/${encodeURIComponent(item.traceId)}`;
    const entry = await client.get<StoredEntry>(path);
    printLine(
      `${formatTrace(entry, entry.verdict, item.rules.length > 0 ? 'fold' : 'whole')}\n${REASONS[item.reason]}`,
    );

    const answer = await ask(item, entry, made.length > 0);
    wanted = undefined;
    if (answer === 'quit') return;
    if (answer === 'skip') skipped.add(item.traceId);
    else if (answer === 'undo') wanted = await undo();
    else {
      const { wholeGroup, ...ruling } = answer;
      const decided = await (wholeGroup
        ? client.post<Decided>(`/api/review/groups/${item.group}`, { ...ruling, asOf: queue.asOf, filter })
        : client.post<Decided>(`${path}/review`, { ...ruling, seen: entry.verdict?.findings }));
      made.push({ ...decided, traceId: item.traceId });
      printLine(colors.green(`Decided ${count(decided.decided, 'trace')}: ${WORDS[ruling.decision]}.`));
    }
  }
}

async function ask(item: QueueItem, entry: StoredEntry, canUndo: boolean): Promise<Ruling | 'skip' | 'undo' | 'quit'> {
  const choices: Decision[] = ['agent', item.reason === 'sample' ? 'fine' : 'rule', 'contract'];
  const draft = { category: '', note: '', wholeGroup: false };
  for (;;) {
    const others = [
      option('c', `category: ${plain(draft.category || item.category || 'none', 30)}`),
      option('n', draft.note ? `note: ${plain(draft.note, 30)}` : 'note'),
      item.groupSize > 1 && option('g', `all ${item.groupSize} alike: ${draft.wholeGroup ? 'yes' : 'no'}`),
      option('w', 'whole trace'),
      option('s', 'skip'),
      canUndo && option('u', 'undo'),
      option('q', 'quit'),
    ];
    printLine(choices.map((decision, index) => option(String(index + 1), WORDS[decision])).join('  '));
    printLine(others.filter(Boolean).join('  '));
    const key = (await readKey()).toLowerCase();
    const decision = choices[Number(key) - 1];
    if (decision) return { decision, ...draft };
    if (key === 'q') return 'quit';
    if (key === 's') return 'skip';
    if (key === 'u' && canUndo) return 'undo';
    if (key === 'g') draft.wholeGroup = item.groupSize > 1 && !draft.wholeGroup;
    if (key === 'c') draft.category = await readLine('Category: ', draft.category);
    if (key === 'n') draft.note = await readLine('Note: ', draft.note);
    printLine(key === 'w' ? `${formatTrace(entry, entry.verdict)}\n` : '');
  }
}
