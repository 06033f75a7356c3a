import { matchAt, tailOf } from './matches.js';
import type { Secret } from './secret.js';
import { isSecretUnder, type KeyMeaning, meaningOf } from './secret-keys.js';
import { isPlaceholder, looksLikePassword } from './secret-values.js';

const SQL_PASSWORD =
  /\b(?:IDENTIFIED(?: WITH \w{1,40})? (?:BY|AS)(?: PASSWORD)?\s{1,20}|(?:(?:USER|ROLE) [^;]{1,120}?|WITH |ENCRYPTED |LOGIN )PASSWORD\s{1,20}[EN]?|PASSWORD FOR \S{1,120} ?= ?(?:PASSWORD\()?|PASSWORD ?= ?(?:crypt|md5|sha1|sha2|password)\()(?:\\*'((?:[^'\\\n]|''(?=\w)){1,200})(?=\\*')|\\*"([^"\\\n]{1,200})(?=\\*")|(?<=BY )([^\s;'"\\]{1,200}))/gi;
const INSERT = /\bINSERT INTO [^\s(]{1,100} ?\(([^()]{1,1000})\)\s{0,40}VALUES\s{0,40}\(/gi;
const SQL_TOKEN = /[^'(),;]{0,200}(?:'((?:[^'\\]|''|\\.){0,4000})'|([(),]))/y;

/** The passwords in statements that make users, and in the rows that an INSERT adds. */
export function sqlSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const found of text.matchAll(SQL_PASSWORD)) {
    const value = (found[1] ?? found[2] ?? found[3]) as string;
    // "Identified by" is English too.
    const isSql = /^(?!identified (?:by|as))/i.test(found[0]) || /^I\w+ [A-Z]{2}/.test(found[0]);
    const isSecret = (isSql && !found[3]) || (looksLikePassword(value) && (isSql || !found[3]));
    if (isSecret && !isPlaceholder(value)) secrets.push({ ...tailOf(found, value), unreported: !isSql });
  }
  let covered = 0;
  for (const { 0: head, 1: columns = '', index } of text.matchAll(INSERT)) {
    const meanings = columns.split(',').map(meaningOfColumn);
    if (index < covered || meanings.every((meaning) => meaning === 'none')) continue;
    covered = readRows(text, index + head.length, meanings, secrets);
  }
  return secrets;
}

/** Adds the secrets of the rows that start at `from`, inside the first bracket. Gives where they end. */
function readRows(text: string, from: number, meanings: KeyMeaning[], secrets: Secret[]): number {
  let [at, depth, column] = [from, 1, 0];
  // In `crypt('…', gen_salt('bf'))` only the first string is the value.
  let hasValue = false;
  for (let token = matchAt(SQL_TOKEN, text, at); token; token = matchAt(SQL_TOKEN, text, at)) {
    const [spelled, value, mark] = token;
    if (depth === 0 && !/^\s*[,(]$/.test(spelled)) break;
    at += spelled.length;
    if (value !== undefined) {
      const isSecret = !hasValue && isSecretUnder(meanings[column] ?? 'none', value);
      if (isSecret) secrets.push({ start: at - 1 - value.length, end: at - 1, unreported: true });
      hasValue = true;
    } else if (mark !== ',') depth += mark === '(' ? 1 : -1;
    else if (depth <= 1) {
      column = depth === 0 ? 0 : column + 1;
      hasValue = false;
    }
  }
  return at;
}

const HEADER = /^(?=[^\n]{0,500}?(?:pass|secret|token|key))[\w "`|│,\t.-]{3,500}\r?$/gim;
const ROW = /\n([^\n]{1,4000})/y;
const RULER = /^[\s|+:=─┼├┤-]+$/;

/** The cells under a secret's name, in CSV and in the tables of database clients and Markdown. */
export function columnSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (let header = matchAt(HEADER, text, 0), at = 0; header; header = matchAt(HEADER, text, at)) {
    at = header.index + header[0].length;
    const delimiter = /[|│\t]|,(?! )/.exec(header[0])?.[0];
    const names = delimiter ? header[0].split(delimiter) : [];
    // A line of data or of arguments is no header, though it may name a secret.
    if (/\d{2}|,\s*$|^\s+[^|│]*$/.test(header[0])) continue;
    const meanings = names.map(meaningOfColumn);
    if (!delimiter || meanings.every((meaning) => meaning === 'none')) continue;
    for (let row = matchAt(ROW, text, at); row; row = matchAt(ROW, text, at)) {
      const line = row[1] as string;
      const cells = RULER.test(line) ? [] : line.split(delimiter);
      if (cells.length > 0 && cells.length !== names.length) break;
      let cellStart = at + 1;
      for (const [column, cell] of cells.entries()) {
        const value = cell.trim().replace(/^["`]|["`]$/g, '');
        const start = cellStart + cell.indexOf(value);
        const isSecret = isSecretUnder(meanings[column] as KeyMeaning, value) && looksLikePassword(value);
        if (isSecret) secrets.push({ start, end: start + value.length, unreported: true });
        cellStart += cell.length + 1;
      }
      at += row[0].length;
    }
  }
  return secrets;
}

function meaningOfColumn(name: string): KeyMeaning {
  return meaningOf(name.replace(/["`[\]\\]/g, '').trim());
}
