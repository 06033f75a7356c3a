import { isSecretCookie } from './http-secrets.js';
import type { Secret } from './secret.js';
import { isPlaceholder, isPlainAddress, looksLikePassword } from './secret-values.js';

/** Functions that take a user and then a password. Their names may go on, as `signInWithPassword` does. */
export const LOGIN_CALLS = 'login log_in signin sign_in authenticat simple_bind credential'.split(' ');
export const ORACLE_PROGRAMS = ['sqlplus', 'sqlldr', 'expdp', 'impdp', 'rman target'];
/** Of PostgreSQL, PgBouncer, Redshift and hosted services. Without a known port, a .pgpass line is any five words. */
export const POSTGRES_PORTS = ['5432', '5433', '5434', '5439', '6432', '6543', '25060', '26257', '*'];

const QUOTE = `\\\\{0,15}["']`;
const STRING = `(?<quote>${QUOTE})(?<secret>(?:(?!\\k<quote>)[^\\n\\\\]){1,200})\\k<quote>`;
const TAB = '(?:\\t|\\\\{1,15}t)';
const PORT = POSTGRES_PORTS.join('|').replace('*', '\\*');

type Groups = Partial<Record<string, string>>;

/** Each pattern has a group `secret`. Where the form could be something else, the value must look like a password. */
const FORMS: [pattern: string, accepts: (secret: string, groups: Groups) => boolean][] = [
  [
    `(?:${LOGIN_CALLS.join('|')})\\w{0,24}\\(\\s{0,40}(?<user>${QUOTE}[^\\s"',()]{1,100}["']|[\\w.$]{1,60}),\\s{0,40}${STRING}`,
    (secret, { user = '' }) => looksLikePassword(secret) || (user.includes('@') && !secret.includes(' ')),
  ],
  [
    `\\b(?:${ORACLE_PROGRAMS.join('|')})(?: -\\w{1,10}){0,4} (?:userid=)?(?:${QUOTE})?[\\w$#]{1,40}/(?:${QUOTE})?(?<secret>[^\\s"'\\\\@/]{1,200})(?:${QUOTE})?(?<database>@)?`,
    (secret, { database }) => database !== undefined || looksLikePassword(secret),
  ],
  [`ConvertTo-SecureString(?: -(?:AsPlainText|Force|String)){0,3} ${STRING}`, () => true],
  [`${STRING} ?\\| ?ConvertTo-SecureString`, () => true],
  // .pgpass: host:port:database:user:password
  [
    `(?<=^|[\\s"'+>]|\\\\n|pgpass:(?:\\d{1,6}:)?)(?!arn:)[\\w.*/-]{1,200}:(?<port>${PORT}):[a-z_*][\\w-]{0,63}:[a-z_*][\\w.@-]{0,63}:(?<secret>(?:[^\\s"':\\\\]|\\\\:){1,200})(?=[\\r\\n"']|\\\\+[n"]|$| >)`,
    (secret, { port }) => port === '5432' || looksLikePassword(secret),
  ],
  // A cookie jar: domain, subdomains, path, secure, expiry, name, value
  [
    `${TAB}(?:TRUE|FALSE)${TAB}/[^\\s\\\\]{0,200}${TAB}(?:TRUE|FALSE)${TAB}\\d{0,20}${TAB}(?<name>[^\\s\\\\]{1,200})${TAB}"?(?<secret>[^\\s"'\\\\]{1,4000})`,
    (secret, { name = '' }) => isSecretCookie(name, secret),
  ],
];
const PATTERNS = FORMS.map(([source, accepts]) => ({ pattern: new RegExp(source, 'dgi'), accepts }));

/** Secrets that have no name, and are known by their position: after a user, or in a file's last column. */
export function loginSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const { pattern, accepts } of PATTERNS) {
    for (const { groups = {}, indices } of text.matchAll(pattern)) {
      const [start, end] = indices?.groups?.secret ?? [0, 0];
      const secret = text.slice(start, end);
      if (!isPlaceholder(secret) && !isPlainAddress(secret) && accepts(secret, groups)) secrets.push({ start, end });
    }
  }
  return secrets;
}
