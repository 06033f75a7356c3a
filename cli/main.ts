import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { EXIT } from './exit.js';

type Loader = () => Promise<{ define(command: Command): void }>;

// Only the command that runs is loaded, so `grade` never pays for the database or the server.
const COMMANDS: Record<string, [summary: string, load: Loader]> = {
  serve: ['receive, store and grade traces, with the API and web page', () => import('./commands/serve.js')],
  demo: ["serve, plus an example agent's traffic", () => import('./commands/demo.js')],
  grade: ['grade trace files; needs no server', () => import('./commands/grade.js')],
  show: ['show traces as rules see them', () => import('./commands/show.js')],
  import: ['load trace files into the running server', () => import('./commands/import.js')],
  traces: ['list stored traces', () => import('./commands/traces.js')],
  query: ['run read-only SQL on stored traces', () => import('./commands/query.js')],
  review: ['decide flagged traces', () => import('./commands/review.js')],
  regrade: ["apply today's rules to stored traces", () => import('./commands/regrade.js')],
  rules: ['check, test, start and backtest rules', () => import('./commands/rules.js')],
  cases: ['turn traces into cases, and keep them', () => import('./commands/cases.js')],
  eval: ['run an agent on cases', () => import('./commands/eval.js')],
  report: ["print a run's statistics", () => import('./commands/report.js')],
  compare: ['test whether one run is better than another', () => import('./commands/compare.js')],
  erase: ['erase a conversation from the store', () => import('./commands/erase.js')],
  backup: ["save the running server's data to one file", () => import('./commands/backup.js')],
  restore: ['fill a new data folder from a backup', () => import('./commands/restore.js')],
};

async function main(): Promise<void> {
  const { version, description } = createRequire(import.meta.url)('#package/package.json');
  const program = new Command('tracegrade').description(description).version(version).exitOverride();
  const [first, second] = process.argv.slice(2);
  const wanted = first === 'help' ? second : first;
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name === wanted) (await load()).define(command);
  }
  await program.parseAsync();
}

// A reader such as `head` may close the pipe early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') process.exit();
  throw error;
});

main().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.broken;
    return;
  }
  console.error(process.env.TRACEGRADE_DEBUG || !(error instanceof Error) ? error : error.message);
  process.exitCode = EXIT.broken;
});
