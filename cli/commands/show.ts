import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import type { TraceEntry, Verdict } from '../../trace/index.js';
import { Client, type StoredEntry } from '../client.js';
import { entriesOf } from '../files.js';
import { jsonOption, rulesOption, urlOption } from '../options.js';
import { drained, printJson, printLine } from '../output.js';
import { formatTrace } from '../timeline.js';

interface Options {
  json?: boolean;
  rules?: string[];
  url: string;
}

export function define(command: Command): void {
  command
    .argument('<file-or-trace-id...>', 'trace files, read together, or the ids of stored traces')
    .addOption(jsonOption())
    .addOption(rulesOption('mark the findings of these rules on the timeline of files'))
    .addOption(urlOption())
    .action(show);
}

async function show(names: string[], options: Options): Promise<void> {
  const print = (entry: TraceEntry, verdict?: Verdict | null): Promise<void> => {
    if (options.json) printJson(entry.trace);
    else printLine(`${formatTrace(entry, verdict)}\n`);
    return drained();
  };
  // A mistyped file name should be reported as one, not looked up as an id.
  if (names.some((name) => name === '-' || existsSync(name) || /\.(json|jsonl|ndjson|pb|gz)$/i.test(name))) {
    const engine = options.rules && (await import('../../rules/index.js'));
    const rules = await engine?.loadRules(options.rules);
    for await (const entry of entriesOf(names)) {
      await print(entry, rules && entry.gradable ? await engine?.grade(entry.trace, rules) : undefined);
    }
    return;
  }
  const client = new Client(options.url);
  for (const id of names) {
    const entry = await client.get<StoredEntry>(`/api/traces/${encodeURIComponent(id)}`);
    await print(entry, entry.verdict);
  }
}
