import { text } from 'node:stream/consumers';
import { answerOf } from './agent.js';
import { gather } from './chunks.js';
import { serialize } from './serialize.js';
import { TOOLS_URL } from './settings.js';
import { flush } from './start.js';
import { isStream } from './streams.js';

/** What `tracegrade eval` gives an agent. */
export interface Task {
  task: string;
  /** The messages of earlier turns, as OpenAI spells them. */
  history: { role: string; content?: string | null; [field: string]: unknown }[];
  tools: { name: string; description?: string; parameters?: unknown }[];
}

/** Whether `tracegrade eval` started this process. */
export const isTrial: boolean = TOOLS_URL !== undefined;

/** Reads one task from standard input, gives it to `run`, and prints the answer, which may be a stream. */
export async function answerTask(run: (task: Task) => unknown): Promise<void> {
  const result = await run(taskOf((await text(process.stdin)).trim()));
  const answer = isStream(result) ? await gather(result) : answerOf(result);
  await flush();
  const line = `${serialize(answer ?? '', Number.POSITIVE_INFINITY).text}\n`;
  await new Promise((resolve) => process.stdout.write(line, resolve));
}

/** Plain text is a task too, for trying an agent from a shell. */
function taskOf(input: string): Task {
  return { task: input, history: [], tools: [], ...(input.startsWith('{') ? JSON.parse(input) : {}) };
}
