import { isMask } from './mask.js';
import { matchAt } from './matches.js';
import type { Secret } from './secret.js';
import { isPlaceholder, isPlainAddress, looksLikePassword } from './secret-values.js';
import { isCode, readValue } from './written-values.js';

/** Programs that take a password after an option whose name does not say so. Each pattern ends where it starts. */
const OPTIONS: [programs: string[], option: RegExp][] = [
  [['mysql', 'mysqldump', 'mysqladmin', 'mariadb', 'mariadb-dump', '7za', 'unrar'], / -p(?=\S)/],
  [['sshpass', 'login', 'mongo', 'mongosh', 'mongodump', 'mongorestore', 'cypher-shell', 'useradd'], / -p ?/],
  [['sqlcmd', 'bcp', 'zip', 'unzip', 'ipmitool', 'mosquitto_pub', 'mosquitto_sub'], / -P ?/],
  [['redis-cli', 'valkey-cli'], / -a /],
  [['ldapsearch', 'ldapadd', 'ldapmodify'], / -w ?/],
  [['curl'], / (?:-[a-zA-Z]{0,4}u ?|-U |--(?:proxy-)?user[ =])["']?[^\s:"']{0,100}:/],
  [['smbclient'], / -U ?["']?[^\s%"']{1,100}%/],
  [['openssl'], / -k | -pass(?:in|out|word)? ["']?pass:/],
  [['htpasswd'], / -[a-zA-Z]{0,3}b[a-zA-Z]{0,3} (?:\S{1,200} )?[\w.@-]{1,80} (?=\S+\s*(?:$|[\n;&|>]))/],
];
export const PROGRAMS = OPTIONS.flatMap(([programs]) => programs);

const BY_PROGRAM = new Map(OPTIONS.flatMap(([programs, option]) => programs.map((program) => [program, option])));
const PROGRAM = new RegExp(`(?<![\\w.-])(?:${PROGRAMS.join('|')})(?= )`, 'g');
const ARGUMENTS = /(?:\\\r?\n|[^\n|]){1,600}/y;
/** A password that is piped to the program that wants it. */
const PIPED =
  /\b(?:echo|printf)(?: -n| '%s')? (?=(["']?)([^\s"']{1,200})\1 ?\| ?(?:[^\n|]{0,200}--(?:password-stdin|with-token)|sudo -S|(?:sudo )?(chpasswd)))/g;

/** The passwords on command lines. Options such as `--password` are found by their name, as any other key is. */
export function commandSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const { 0: program, index } of text.matchAll(PROGRAM)) {
    const from = index + program.length;
    const option = BY_PROGRAM.get(program)?.exec(matchAt(ARGUMENTS, text, from)?.[0] ?? '');
    const written = option && readValue(text, from + option.index + option[0].length);
    if (written && isPassword(written.value) && (written.quotes === 'both' || !isCode(written.value))) {
      secrets.push({ start: written.start, end: written.end });
    }
  }
  for (const { 0: command, 1: quote = '', 2: piped = '', 3: takesUser, index } of text.matchAll(PIPED)) {
    const value = takesUser ? piped.slice(piped.indexOf(':') + 1) : piped;
    const end = index + command.length + quote.length + piped.length;
    if (isPassword(value)) secrets.push({ start: end - value.length, end });
  }
  return secrets;
}

function isPassword(value: string): boolean {
  if (isMask(value)) return true;
  // `-p` is as often a port.
  if (/^-|^[\d:.]{1,5}$|^\d+:\d+$/.test(value) || isPlaceholder(value) || isPlainAddress(value)) return false;
  return looksLikePassword(value) || /^[^\s$]{4,}$/.test(value);
}
