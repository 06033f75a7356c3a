import { type FileProblem, readEntries } from '../formats/index.js';
import { declare, type RuleSet } from '../rules/index.js';
import type { TraceEntry } from '../trace/index.js';
import { EXIT, raiseExitCode } from './exit.js';
import { plain, progressBar } from './output.js';

interface ReadOptions {
  onProblem(problem: FileProblem): void;
  onProgress(done: number, total: number): void;
}

/** Runs a file reader for a command: a progress bar, and each bad record on standard error, with exit code 2. */
export async function* reading<T>(label: string, read: (options: ReadOptions) => AsyncIterable<T>): AsyncIterable<T> {
  const bar = progressBar(label);
  const onProblem = ({ file, line, message }: FileProblem): void => {
    console.error(plain(`${file}${line === undefined ? '' : `:${line}`}: ${message}`));
    raiseExitCode(EXIT.broken);
  };
  try {
    yield* read({ onProblem, onProgress: bar.update });
  } finally {
    bar.stop();
  }
}

export function entriesOf(paths: string[], label = 'Reading'): AsyncIterable<TraceEntry> {
  return reading(label, (options) => readEntries(paths, options));
}

/** Entries as these rules see them; with none, as the built-in catalogue of tools does. */
export async function* declared<Entry extends TraceEntry>(
  entries: AsyncIterable<Entry>,
  rules?: RuleSet,
): AsyncIterable<Entry> {
  for await (const entry of entries) yield { ...entry, trace: await declare(entry.trace, rules) };
}
