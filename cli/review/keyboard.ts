import { emitKeypressEvents, type Key } from 'node:readline';
import { createInterface } from 'node:readline/promises';

/** One key, with no Enter. Ctrl-C, Ctrl-D and a closed terminal read as "q". */
export function readKey(): Promise<string> {
  const { stdin } = process;
  emitKeypressEvents(stdin);
  stdin.setRawMode(true).resume();
  return new Promise((resolve) => {
    const onKey = (_?: string, key?: Key): void => {
      stdin.off('keypress', onKey).off('end', onKey).setRawMode(false).pause();
      resolve(!key || (key.ctrl && ['c', 'd'].includes(key.name ?? '')) ? 'q' : (key.sequence ?? ''));
    };
    stdin.on('keypress', onKey).on('end', onKey);
  });
}

/** A line to edit, which starts as `text`. Ctrl-C leaves it as it was. */
export async function readLine(prompt: string, text: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const answer = lines.question(prompt);
  lines.write(text);
  return answer.catch(() => text).finally(() => lines.close());
}
