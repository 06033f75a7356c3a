import { type Command, Option } from 'commander';
import { Client } from '../client.js';
import { addFilterOptions, filterOf, jsonOption, positiveInteger, urlOption } from '../options.js';
import { plain, printJson, printLine } from '../output.js';
import { listQueue } from '../review/list.js';
import { reviewInTerminal } from '../review/session.js';

interface Options {
  url: string;
  json?: boolean;
  list?: boolean;
  limit?: number;
  decision?: string;
  category?: string;
  note?: string;
}

const HELP = `
In a terminal it shows the queue's traces one by one and takes a key for each. Anywhere else it lists them.
To decide without it: tracegrade review TRACE_ID --decision agent [--category NAME] [--note TEXT]`;

export function define(command: Command): void {
  const decision = new Option('--decision <who>', 'who was wrong; "fine" confirms a trace that is not flagged');
  command
    .argument('[trace-id]', 'the trace that --decision is about')
    .addOption(decision.choices(['agent', 'rule', 'contract', 'fine']).conflicts(['list', 'limit']))
    .option('--note <text>', "the decision's note")
    .option('--list', 'list the queue, riskiest group first')
    .addOption(new Option('--limit <n>', 'list at most this many').argParser(positiveInteger).implies({ list: true }));
  addFilterOptions(command).addOption(urlOption()).addOption(jsonOption()).addHelpText('after', HELP).action(review);
}

async function review(traceId: string | undefined, options: Options): Promise<void> {
  const client = new Client(options.url);
  const filter = filterOf(options);
  const { decision, category, note, json } = options;
  if (traceId === undefined && decision === undefined && note === undefined) {
    const isInteractive = process.stdin.isTTY && process.stdout.isTTY && !json && !options.list;
    return isInteractive ? reviewInTerminal(client, filter) : listQueue(client, filter, options);
  }
  if (traceId === undefined || decision === undefined) {
    throw new Error('To decide a trace, give its id and --decision: tracegrade review TRACE_ID --decision agent');
  }
  if (Object.keys(filter).some((name) => name !== 'category')) {
    throw new Error('Filters narrow the queue, and have no use with --decision.');
  }
  await client.post(`/api/traces/${encodeURIComponent(traceId)}/review`, { decision, category, note });
  if (json) printJson({ traceId, decision, category, note });
  else printLine(`Decided ${plain(traceId)}: ${decision}.`);
}
