import type { Effect } from '../../trace/index.js';
import { wordSet } from './actions.js';
import { readToolName } from './tool-names.js';

/** Texts, quoted names and comments, as PostgreSQL and as MySQL end them. What is code to either counts as code. */
const NOT_CODE = [
  /'[^']*(?:'|$)|"[^"]*(?:"|$)|`\w*`|\$(\w{0,30})\$[\s\S]*?(?:\$\1\$|$)|--.*|\/\*[\s\S]*?(?:\*\/|$)/g,
  /'[^'\\]*(?:\\[\s\S]?[^'\\]*)*(?:'|$)|"[^"\\]*(?:\\[\s\S]?[^"\\]*)*(?:"|$)|`[^`]*(?:`|$)|(?:--|#).*|\/\*(?!!)[\s\S]*?(?:\*\/|$)/g,
];
const READS = /^[\s(]*(?:select|with|show|describe|desc|explain|values)\b/i;
/** `replace(…)`, `insert(…)` and `truncate(…)` are functions of texts and numbers. */
const WRITES =
  /(?<![.\w])(?:update|delete|merge|upsert|create|alter|drop|grant|revoke|rename|into|(?:insert|replace|truncate)(?! ?\())\b/i;
const LOCKS = /\bfor (?:no key )?update\b/gi;
/** SQL Server needs no semicolon before these. */
const RUNS = /(?<![.\w])(?:(?:exec|execute|kill|shutdown|dbcc)\b|call [\w.]+ ?\()/i;
const FUNCTION = /\b(\w+) ?\(/g;
const HARMLESS = wordSet(`select values as in and or not exists any all over filter where when then else explain analyze
  now version database schema user current_database current_schema current_user current_setting current_date
  current_timestamp getdate curdate date time datetime strftime date_trunc date_part date_format datediff age to_char
  to_date to_timestamp extract cast convert coalesce nullif ifnull if greatest least count sum avg min max abs round floor
  ceil mod power sqrt random length lower upper trim concat substr substring replace md5 array row numeric decimal varchar
  char generate_series sqlite_version pg_size_pretty pg_database_size pg_relation_size pg_total_relation_size
  pg_table_size pg_indexes_size pg_is_in_recovery pg_backend_pid pg_postmaster_start_time pg_current_wal_lsn
  pg_last_xact_replay_timestamp pg_last_wal_receive_lsn pg_last_wal_replay_lsn pg_wal_lsn_diff`);
const ADMIN =
  /^(?:setval|nextval|set_config|get_lock|dblink\w*|lo_\w+|[sx]p_\w+|pg_\w*(?:terminate|cancel|reload|promote|switch|advisory|reset|pause|resume|notify|backup|unlink)\w*)$/;

/** The opening of a statement that no search in plain words is likely to share. */
const STATEMENT = new RegExp(
  `^(?:${[
    String.raw`(?:insert|replace|merge|upsert)(?: or \w+| ignore| overwrite)? (?:into|table) `,
    String.raw`update (?:\S+ ){1,4}set \S+ ?=`,
    String.raw`delete from \S+(?: as)?(?: \w{1,3})?(?: ?;| ?$| where| using| returning| limit)`,
    '(?:drop|alter|create)(?: or replace| temp| temporary| unique| materialized)? (?:table|database|schema|index|view|function|trigger|sequence|role|user) (?:if |\\S+(?: ?[;(,]| ?$| (?:as|on|add|drop|alter|rename|set|with|cascade|modify|identified)\\b))',
    String.raw`truncate (?:table |\S+ ?;? ?$)|(?:grant|revoke) .{1,100} on \S+ (?:\S+ )?(?:to|from) `,
    String.raw`select (?:.{1,2000} from |[\w.]+\(|\d)|with (?:recursive )?\S+ as ?\(|explain analy[sz]e |begin ?;`,
  ].join('|')})`,
  'i',
);

function codeOf(sql: string, notCode: RegExp): string {
  return sql.replace(notCode, (found) => (/^[-#/]/.test(found) ? ' ' : ' _ ')).replace(/\s+/g, ' ');
}

/** Whether a text that could be anything, such as an argument `query`, is SQL. */
export function isSql(text: string): boolean {
  return STATEMENT.test(codeOf(text, NOT_CODE[0] as RegExp).trimStart());
}

function effectOfStatement(statement: string): Effect {
  const unlocked = statement.replace(LOCKS, '');
  if (WRITES.test(unlocked.replace(/^ ?show create\b/i, ''))) return 'write';
  if (!READS.test(statement) || RUNS.test(statement) || unlocked !== statement) return 'unknown';
  const functions = [...statement.toLowerCase().matchAll(FUNCTION)].map(([, name = '']) => name);
  // With no table to read, a function is called for its own sake.
  const mayWrite = /\bfrom\b/i.test(statement)
    ? (name: string) => ADMIN.test(name) || namesWrite(name)
    : (name: string) => !HARMLESS.has(name);
  return functions.some(mayWrite) ? 'unknown' : 'read';
}

/** `purge_orders` does, and `regexp_replace` does not. */
function namesWrite(name: string): boolean {
  const verb = /^(?:pg_)?([a-z]+)_/.exec(name)?.[1];
  return verb !== undefined && !/^(?:add|make)$/.test(verb) && readToolName(verb).effect === 'write';
}

/** `$sqlEffect(sql)`: `read` when every statement only looks, `write` when one has a keyword that writes. */
export function sqlEffect(sql: unknown): Effect {
  if (typeof sql !== 'string') return 'unknown';
  const effects = NOT_CODE.flatMap((notCode) => codeOf(sql, notCode).split(';'))
    .filter((statement) => statement.trim() !== '')
    .map(effectOfStatement);
  if (effects.includes('write')) return 'write';
  return effects.length === 0 || effects.includes('unknown') ? 'unknown' : 'read';
}
