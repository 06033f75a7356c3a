import type { Grader } from '../../cases/index.js';
import { fits } from '../../cases/index.js';
import { isObject, type Json, parseJson, type Trace } from '../../trace/index.js';
import type { CheckResult } from './check-result.js';
import { type Job, type JobResult, runSandboxed } from './sandbox.js';

const NOT_FOUND = 127;
const SETUP_FAILED = 90;
// Quote mode keeps the columns by position, so two columns of one name both count.
const SQL_COMMAND = `sqlite3 -version >/dev/null || exit
sqlite3 -bail data.db <setup.sql >/dev/null || exit ${SETUP_FAILED}
sqlite3 -bail -safe -quote data.db <answer.sql`;

type Finished = Extract<JobResult, { ran: true }>;

/** Runs the answer as SQL on a database made by `setup`, and compares the rows. */
export function checkSql(sql: NonNullable<Grader['sql']>, trace: Trace): Promise<CheckResult> {
  const files = { 'setup.sql': sql.setup, 'answer.sql': codeIn(trace.output ?? '') };
  const job = { command: SQL_COMMAND, files, timeoutMs: sql.timeout_seconds * 1000, image: sql.image };
  return judge(job, ({ exitCode, stdout, stderr }) => {
    if (exitCode === SETUP_FAILED) throw new Error(`A case's sql.setup is not valid: ${stderr.trim()}`);
    if (exitCode !== 0) return `The query failed: ${tail(stderr)}`;
    const rows = rowsIn(stdout);
    const left = [...rows];
    const found = sql.rows.every((wanted) => {
      const at = left.findIndex((row) => fits(wanted, row));
      return at >= 0 && (at === 0 || !sql.ordered) && left.splice(at, 1);
    });
    if (found && left.length === 0) return undefined;
    return `The query gave ${tail(JSON.stringify(rows))}, not ${tail(JSON.stringify(sql.rows))}.`;
  });
}

/** Runs a command on the environment's final files, the answer's code, and the check's own files, which win. */
export function checkCommand(execute: NonNullable<Grader['execute']>, trace: Trace): Promise<CheckResult> {
  const { command, save_answer_as, timeout_seconds, image } = execute;
  const left = isObject(trace.outcome) && isObject(trace.outcome.files) ? trace.outcome.files : {};
  const files = {
    ...Object.fromEntries(
      Object.entries(left).filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
    ),
    ...(save_answer_as && { [save_answer_as]: codeIn(trace.output ?? '') }),
    ...execute.files,
  };
  return judge({ command, files, timeoutMs: timeout_seconds * 1000, image }, ({ exitCode, stdout, stderr }) => {
    if (exitCode !== 0) return `"${command}" ended with ${exitCode ?? 'too much output'}: ${tail(stderr || stdout)}`;
    if (execute.stdout === undefined || stdout.trim() === execute.stdout) return undefined;
    return `"${command}" printed "${tail(stdout)}", not "${execute.stdout}".`;
  });
}

async function judge(job: Job, problemOf: (result: Finished) => string | undefined): Promise<CheckResult> {
  const result = await runSandboxed(job);
  if (!result.ran) return { unknown: `not run: ${result.reason}` };
  if (result.timedOut) return { problem: `It did not finish within ${job.timeoutMs / 1000} s.` };
  // A program that the check itself names is the machine's to have; one that only the answer names is not.
  const missing = result.exitCode === NOT_FOUND && /([^\s:]+): (?:command )?not found/.exec(result.stderr)?.[1];
  if (missing && job.command.includes(missing))
    return { unknown: `the sandbox lacks a program: ${tail(result.stderr)}` };
  return { problem: problemOf(result) };
}

/** The last fenced block of an answer, or all of it. */
function codeIn(answer: string): string {
  const parts = answer.split(/^ {0,3}```.*$\n?/m);
  return parts.length < 3 ? answer : (parts[parts.length - 2 - ((parts.length + 1) % 2)] as string);
}

/** Rows of SQL literals, as `sqlite3 -quote` prints them. */
function rowsIn(printed: string): Json[][] {
  const rows: Json[][] = [[]];
  for (const [, text, bare, end] of printed.matchAll(/(?:'([^']*(?:''[^']*)*)'|([^,\n]+))([,\n])/gy)) {
    rows.at(-1)?.push(text === undefined ? bareValue(bare as string) : text.replaceAll("''", "'"));
    if (end === '\n') rows.push([]);
  }
  return rows.slice(0, -1);
}

function bareValue(literal: string): Json {
  if (literal === 'NULL') return null;
  if (/^-?\d+$/.test(literal)) return parseJson(literal);
  // Twelve digits leave out the noise of floating-point sums.
  return Number.isFinite(Number(literal)) ? Number(Number(literal).toPrecision(12)) : literal;
}

function tail(text: string): string {
  const trimmed = text.trim();
  return trimmed.length > 400 ? `…${trimmed.slice(-400)}` : trimmed;
}
