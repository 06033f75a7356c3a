import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { declare, gradeDeclared, loadRules } from '../../rules/index.js';
import type { TraceEntry, Verdict } from '../../trace/index.js';
import { Client, type StoredEntry } from '../client.js';
import { declared, entriesOf } from '../files.js';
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
    .addOption(rulesOption("apply these rules' declarations, and mark their findings"))
    .addOption(urlOption())
    .action(show);
}

async function show(names: string[], options: Options): Promise<void> {
  const print = (entry: TraceEntry, verdict?: Verdict | null): Promise<void> => {
    if (options.json) printJson(entry.trace);
    else printLine(`${formatTrace(entry, verdict)}\n`);
    return drained();
  };
  const rules = options.rules && (await loadRules(options.rules));
  // A mistyped file name should be reported as one, not looked up as an id.
  if (names.some((name) => name === '-' || existsSync(name) || /\.(json|jsonl|ndjson|pb|gz)$/i.test(name))) {
    for await (const entry of declared(entriesOf(names), rules)) {
      await print(entry, rules && entry.gradable ? await gradeDeclared(entry.trace, rules) : undefined);
    }
    return;
  }
  const client = new Client(options.url);
  for (const id of names) {
    const entry = await client.get<StoredEntry>(`/api/traces/${encodeURIComponent(id)}`);
    if (rules) entry.trace = await declare(entry.trace, rules);
    await print(entry, rules && entry.gradable ? await gradeDeclared(entry.trace, rules) : entry.verdict);
  }
}
