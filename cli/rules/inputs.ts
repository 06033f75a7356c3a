import { readdirSync, statSync } from 'node:fs';
import type { TraceEntry } from '../../trace/index.js';
import { Client } from '../client.js';
import { entriesOf } from '../files.js';
import { filterOf } from '../options.js';
import { progressBar } from '../output.js';

export interface InputOptions {
  rules?: string[];
  url: string;
}

const YAML = /\.ya?ml$/i;

/** Traces are never YAML, so rule files can be named without `--rules`. */
export function sortPaths(paths: string[], options: InputOptions): { rules: string[]; traces: string[] } {
  const holdsRules = (path: string): boolean => {
    if (YAML.test(path) || path.startsWith('builtin:')) return true;
    if (options.rules || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return false;
    return readdirSync(path, { recursive: true, encoding: 'utf8' }).some((name) => YAML.test(name));
  };
  const rules = paths.filter(holdsRules);
  return { rules: [...(options.rules ?? []), ...rules], traces: paths.filter((path) => !rules.includes(path)) };
}

/** The traces of files or, with none named, the stored traces that the filter picks. */
export function tracesOf(files: string[], options: InputOptions, label: string): AsyncIterable<TraceEntry> {
  if (files.length === 0) return storedTraces(options, label);
  if (hasFilter(options))
    throw new Error('Filters such as --since pick stored traces. Leave them out, or name no files.');
  return entriesOf(files, label);
}

async function* storedTraces(options: InputOptions, label: string): AsyncIterable<TraceEntry> {
  const [client, filter] = [new Client(options.url), filterOf(options)];
  const { count } = await client.get<{ count: number }>('/api/count', { ...filter });
  const bar = progressBar(label);
  let done = 0;
  try {
    for await (const entry of client.entries(filter)) {
      yield entry;
      bar.update(++done, count);
    }
  } finally {
    bar.stop();
  }
}

export function hasFilter(options: InputOptions): boolean {
  return Object.keys(filterOf(options)).length > 0;
}
