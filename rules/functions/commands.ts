import { createRequire } from 'node:module';
import { type Effect, isObject } from '../../trace/index.js';
import { wordSet } from './actions.js';

const LONGEST_COMMAND = 10_000;
const READERS = wordSet(`cat ls head tail grep egrep rg find fd wc stat file pwd cd echo printf which type tree du df ps
  pgrep sed sort uniq cut tr nl diff cmp test [ true jq whoami id uname printenv journalctl dmesg realpath basename dirname
  od hexdump strings md5sum sha256sum`);
const READING_SUBCOMMANDS = new Map([
  ['git', wordSet('status diff log show blame grep ls-files rev-parse')],
  ['kubectl', wordSet('get describe logs top explain version')],
  ['docker', wordSet('ps logs images inspect')],
]);
const WRITERS = wordSet('rm rmdir mv cp mkdir touch chmod chown ln tee dd truncate kill pkill patch apply_patch');
const WRITING_SUBCOMMANDS =
  wordSet(`add commit push merge rebase reset revert checkout rm clean apply create delete patch
  scale drain install uninstall publish kill stop restart destroy`);
/** The arguments with which a reader writes, or runs something else. */
const READER_TRAPS = new Map([
  ['sed', /^-[a-z]*i|^--in-place|(?:^|[;/\d$])[gp]*[we](?: |$)/],
  ['find', /^-(?:delete|exec|ok|fprint|fls)/],
  ['fd', /^-[xX]|^--exec/],
  ['sort', /^-[a-z]*o|^--output/],
  ['git', /^--output/],
  ['journalctl', /^--(?:vacuum|rotate|flush)/],
]);
/** These exit with 1 to answer no. */
const TESTERS = wordSet('grep egrep rg diff cmp test [ which pgrep');

interface Line {
  /** The words of each command of a list or a pipeline. */
  commands: string[][];
  writesFile: boolean;
  /** It holds a command that cannot be seen, such as a substitution. */
  isOpaque: boolean;
}

let shellQuote: typeof import('shell-quote') | undefined;

function lineOf(command: unknown): Line | undefined {
  const words = Array.isArray(command) ? command : [command];
  if (!words.every((word) => typeof word === 'string')) return undefined;
  // `['bash', '-lc', SCRIPT]` is its script, and other lists are one command's words or several commands.
  const isWrapped = words.length === 3 && /^-\w*c$/.test(words[1] as string);
  const text = isWrapped ? (words[2] as string) : words.join(words[0]?.includes(' ') ? '\n' : ' ');
  if (text.length > LONGEST_COMMAND) return undefined;
  shellQuote ??= createRequire(import.meta.url)('shell-quote') as typeof import('shell-quote');
  const line: Line = { commands: [[]], writesFile: false, isOpaque: /`|[$<]\(/.test(text) };
  // The parser takes a line break for a space, and all that follows a `#` for one comment.
  const script = text
    .replaceAll('\\\n', ' ')
    .replace(/^\s*#.*/gm, '')
    .replace(/[\d&]?>{1,2}\s*(?:&\d|\/dev\/null)/g, ' ')
    .replaceAll('\n', ' ; ');
  try {
    for (const token of shellQuote.parse(script, (name) => `$${name}`)) {
      if (typeof token === 'string') line.commands.at(-1)?.push(token);
      else if ('comment' in token) line.isOpaque ||= token.comment.includes(';');
      else if (token.op === 'glob') line.commands.at(-1)?.push(token.pattern);
      else if (token.op.startsWith('>')) line.writesFile = true;
      else if (!token.op.startsWith('<')) line.commands.push([]);
    }
  } catch {
    return undefined;
  }
  return { ...line, commands: line.commands.map(fromProgram).filter((words) => words.length > 0) };
}

function fromProgram(words: string[]): string[] {
  const at = words.findIndex((word) => word !== 'sudo' && word !== 'xargs' && !/^\w+=/.test(word));
  return at === -1 ? [] : words.slice(at);
}

function effectOfCommand([program = '', ...args]: string[]): Effect {
  if (WRITERS.has(program)) return 'write';
  const trap = READER_TRAPS.get(program);
  if (trap && args.some((arg) => trap.test(arg))) return program === 'sed' ? 'write' : 'unknown';
  if (READERS.has(program)) return 'read';
  // An option such as `-n prod` or `-C repo` may stand before the subcommand.
  const subcommand = args.find((arg, at) => !arg.startsWith('-') && !/^-[nC]$/.test(args[at - 1] ?? '')) ?? '';
  if (READING_SUBCOMMANDS.get(program)?.has(subcommand)) return 'read';
  return WRITING_SUBCOMMANDS.has(subcommand) ? 'write' : 'unknown';
}

/** `$commandEffect(command)`: `read` when every part of a shell command only looks, `write` when one is known to write. */
export function commandEffect(command: unknown): Effect {
  const line = lineOf(command);
  if (!line || line.commands.length === 0) return 'unknown';
  const effects = line.commands.map(effectOfCommand);
  if (line.writesFile || effects.includes('write')) return 'write';
  return line.isOpaque || effects.includes('unknown') ? 'unknown' : 'read';
}

/** The command that a call gives to a shell, if it has one. */
export function commandOf(args: unknown): unknown {
  return isObject(args) ? (args.command ?? args.cmd ?? args.commands) : undefined;
}

/** Whether an exit code of 1 is the command's answer, as when `grep` finds nothing. */
export function answersWithOne(command: unknown): boolean {
  const [program = '', subcommand = ''] = lineOf(command)?.commands.at(-1) ?? [];
  return TESTERS.has(program === 'git' ? subcommand : program);
}

const SQL_TEXT_AND_COMMENTS = /'[^']*'|"[^"]*"|--.*|\/\*[\s\S]*?(?:\*\/|$)/g;
const SQL_READ = /^[\s(]*(?:select|with|show|describe|desc|explain|values)\b/i;
const SQL_WRITE = /^\s*(?:insert|update|delete|merge|replace|upsert|create|alter|drop|truncate|grant|revoke|rename)\b/i;
const SQL_INNER_WRITE = /\b(?:into|delete\s+from|update\s+\S+\s+set)\b/i;

/** `$sqlEffect(sql)`: the same for SQL statements. What a function inside a SELECT does cannot be seen. */
export function sqlEffect(sql: unknown): Effect {
  if (typeof sql !== 'string') return 'unknown';
  const statements = sql
    .replace(SQL_TEXT_AND_COMMENTS, ' _ ')
    .split(';')
    .map((statement) => statement.replace(/^[\s_]+/, ''))
    .filter(Boolean);
  if (statements.some((one) => SQL_WRITE.test(one) || (SQL_READ.test(one) && SQL_INNER_WRITE.test(one))))
    return 'write';
  return statements.length > 0 && statements.every((one) => SQL_READ.test(one)) ? 'read' : 'unknown';
}
