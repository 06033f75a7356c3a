import type { Effect } from '../../trace/index.js';
import { wordSet } from './actions.js';
import { lineOf } from './shell-line.js';
import { sqlEffect } from './sql.js';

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
const CLOUD_WRITE =
  /^(?:rm|mv|cp|mb|rb|sync|merge|close|deploy|(?:create|delete|put|update|terminate|modify|remove)(?:-.+)?)$/;
/** These name a service or a resource first, and then what to do with it. */
const CLOUD_TOOLS = wordSet('aws gcloud gsutil az gh');
const SQL_CLIENTS = wordSet('psql mysql mariadb sqlite3 duckdb clickhouse-client sqlcmd');
const HTTP_WRITE = /(?:^| )(?:-[a-zA-Z]*X ?|--(?:request|method)[ =])(?:POST|PUT|PATCH|DELETE)\b/i;
/** The arguments with which a program writes. They are searched as one line. */
const WRITING_ARGUMENTS = new Map([
  ['sed', /(?:^| )(?:-[a-zA-Z]*[iI]|--in-place)/],
  ['find', /(?:^| )-(?:delete|fprint|fls|exec(?:dir)? (?:rm|mv|chmod|chown) )/],
  ['sort', /(?:^| )(?:-[a-zA-Z]*o|--output)/],
  ['tree', /(?:^| )-[a-zA-Z]*o/],
  ['dmesg', /(?:^| )(?:-[a-zA-Z]*[cCDEn]|--(?:clear|read-clear|console))/],
  ['journalctl', /(?:^| )--(?:vacuum|rotate|flush|sync|setup-keys)/],
  [
    'git',
    /(?:^| )(?:--output|(?:branch|tag) (?:-\S{1,20} ){0,3}(?:-[dDmMf]|--delete|--move)\b|stash (?:drop|clear|pop))/,
  ],
  ['curl', /(?:^| )(?:-[sSLkfiv]*[dFT]|--(?:data|form|json|upload-file))/],
  ['wget', /(?:^| )--(?:post|body)-/],
]);
/** An argument with which a reader may write, or run something else. */
const READER_TRAPS = new Map([
  ['sed', /(?:^|[;/|#\d${}!]) ?[gpiI]{0,4}[wWe](?:[ /]|$)|^-[a-zA-Z]*f|^--file/],
  ['find', /^-(?:exec|ok)/],
  ['fd', /^-[a-zA-Z]*[xX]|^--exec/],
  ['rg', /^--(?:pre|hostname-bin)(?:=|$)/],
  ['sort', /^--compress/],
  ['file', /^-C|^--compile/],
  ['git', /^-O|^--open-files|^(?:core|diff|alias|pager)\.\S*=/],
]);
/** Options that may stand before a subcommand, and whose value must not be taken for it. */
const TAKES_VALUE =
  /^(?:-[nCcHfsw]|--(?:namespace|context|kubeconfig|cluster|user|as|git-dir|work-tree|profile|region|host))$/;
/** These exit with 1 to answer no. */
const TESTERS = wordSet('grep egrep rg diff cmp test [ which pgrep');

function isKnownToWrite(program: string, args: string[], operands: string[]): boolean {
  if (WRITERS.has(program) || WRITING_ARGUMENTS.get(program)?.test(args.join(' '))) return true;
  if (/^(?:curl|wget|gh)$/.test(program) && HTTP_WRITE.test(args.join(' '))) return true;
  if (CLOUD_TOOLS.has(program)) return operands.slice(0, 3).some((word) => CLOUD_WRITE.test(word));
  if (SQL_CLIENTS.has(program))
    return args.some((arg) => /\s/.test(arg) && sqlEffect(arg.replace(/^--\w+=/, '')) === 'write');
  // Its second file is its output.
  return program === 'uniq' && args.filter((arg) => !/^(?:-.+|\d+)$/.test(arg)).length > 1;
}

function effectOfCommand([program = '', ...args]: string[]): Effect {
  const operands = args.filter((arg, at) => !arg.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''));
  if (isKnownToWrite(program, args, operands)) return 'write';
  const trap = READER_TRAPS.get(program);
  if (trap && args.some((arg) => trap.test(arg))) return 'unknown';
  const [subcommand = ''] = operands;
  if (READERS.has(program) || READING_SUBCOMMANDS.get(program)?.has(subcommand)) return 'read';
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

const COMPLAINT = /^(?:error|fatal)\b|^(?!warning)[\w./-]{1,40}: .{0,200}(?:no such|denied|not found|cannot|failed)/im;

/** Whether an exit code of 1 is the command's answer, as when `grep` finds nothing. */
export function answersWithOne(command: unknown, output: string): boolean {
  const commands = lineOf(command)?.commands ?? [];
  const [program = '', subcommand = ''] = commands.at(-1) ?? [];
  // In `git push && git log | grep x` the 1 may as well be the push's.
  if (commands.length > 1 && COMPLAINT.test(output)) return false;
  return TESTERS.has(program === 'git' ? subcommand : program);
}
