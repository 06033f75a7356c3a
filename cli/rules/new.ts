import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, relative, sep } from 'node:path';
import type { Command } from 'commander';
import { ruleSchema, ruleSkeleton } from '../../rules/index.js';
import type { Finding, Trace } from '../../trace/index.js';
import { Client, type StoredEntry } from '../client.js';
import { declared, entriesOf } from '../files.js';
import { urlOption } from '../options.js';
import { plain, printLine } from '../output.js';

interface Options {
  from?: string;
  id: string;
  out?: string;
  url: string;
}

/** Where an install puts the schema that gives editors completion. */
const SCHEMA = 'node_modules/tracegrade/rules/packs/rules.schema.json';

export function defineNew(command: Command): void {
  command
    .argument('[file...]', 'trace files to look for the trace in, instead of the server')
    .option('--from <trace-id-or-file>', 'the failure: a trace id, or a file that holds one trace')
    .option('--id <id>', "the rule's id", 'new-rule')
    .option('--out <file>', 'write a new file, instead of printing')
    .addOption(urlOption())
    .action(start);
}

async function start(files: string[], options: Options): Promise<void> {
  const { id, out } = options;
  const problem = ruleSchema.shape.id.safeParse(id).error?.issues[0];
  if (problem) throw new Error(`--id: ${problem.message}`);
  const failure = await failureOf(files, options);
  const schema = relative(dirname(out ?? '.'), SCHEMA).replaceAll(sep, '/');
  const text = `# yaml-language-server: $schema=${schema}\n${ruleSkeleton(id, failure?.trace, failure?.findings)}`;
  if (!out) return printLine(text.trimEnd());
  await mkdir(dirname(out), { recursive: true });
  await writeFile(out, text, { flag: 'wx' }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EEXIST' ? new Error(`${out} exists already. Name another file with --out.`) : error;
  });
  printLine(`Wrote ${out}. Write its check, then run: tracegrade rules test ${out}`);
}

async function failureOf(
  files: string[],
  { from, url }: Options,
): Promise<{ trace: Trace; findings?: Finding[] } | undefined> {
  if (files.length > 0) return { trace: await findInFiles(files, from) };
  if (from === undefined) return undefined;
  if (from === '-' || existsSync(from) || /\.(jsonl?|pb|gz)$/i.test(from)) return { trace: await findInFiles([from]) };
  const { trace, verdict } = await new Client(url).get<StoredEntry>(`/api/traces/${encodeURIComponent(from)}`);
  return { trace, findings: verdict?.findings };
}

/** The trace with this id or, with no id, the only one. */
async function findInFiles(files: string[], id?: string): Promise<Trace> {
  let only: Trace | undefined;
  for await (const { trace, gradable } of declared(entriesOf(files))) {
    if (trace.id === id) return trace;
    if (id !== undefined || !gradable) continue;
    if (only)
      throw new Error(`There are several traces. Pick one: rules new --from ${plain(only.id)} ${files.join(' ')}`);
    only = trace;
  }
  if (!only) throw new Error(`There is no trace${id === undefined ? '' : ` "${id}"`} in ${files.join(', ')}.`);
  return only;
}
