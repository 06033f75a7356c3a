import { isMask } from './mask.js';
import { matchAt, tailOf } from './matches.js';
import type { Secret } from './secret.js';
import { isPlaceholder, looksGenerated, looksMadeUp } from './secret-values.js';

/** What stands before the credential in an Authorization header. */
export const SCHEME = /^(?:(?:bearer|basic|token|bot|api-?key|ssws|negotiate|ntlm) +|\+?(?:bearer|basic)\+)/i;
/** Parameters that make a link work for whoever has it. */
export const LINK_PARAMETERS = ['sig', 'signature', 'hmac', 'code', 'key', 'jwt', 'sid'];

const URL_PASSWORD = /:\/\/[^\s:/?#"'\\]{0,100}:([^\s/?"'\\]{1,200})(?=@[\w[])/g;
/** The user's name is a token, or the driver has a spelling of its own. */
const OTHER_LOGIN =
  /:\/\/([\w-]{20,200})(?=:?@\w)|:([^\s:"'\\]{1,200})(?=@(?:tcp|unix)\()|jdbc:oracle:\w{3,4}:\w{1,40}\/([^\s"'\\@]{1,200})(?=@)/g;
const BEARER = /\bbearer[ +]([\w.~+/-]{11,}[\w~+/-]=*)/gi;
const SIGNATURE = new RegExp(
  `[?&;](?:x-[a-z]{2,8}-|oauth_)?(?:${LINK_PARAMETERS.join('|')})=([\\w%+/=~.-]{15,}[\\w=~-])|\\bSignature=([\\da-f]{64})|/bot(\\d{6,12}:[\\w-]{30,})`,
  'gi',
);
const COOKIE = /([\w.$%-]{1,80})=("?)([^\s;,"'\\]{0,4000})\2(?:, ?(?=[\w.-]+=)|[^;=\n"'\\]{0,30}[;,] ?)?/y;
/** An entry of a dictionary, as Python prints it. */
const COOKIE_ENTRY = /[{,]\s{0,20}["']([\w.$%-]{1,80})["']: ?["']([^\s"'\\]{0,4000})["']/y;
const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite|priority|version)$/i;
const COOKIE_FLAGS = /(?:(?:secure|httponly|partitioned)[;,] ?){0,3}/iy;

/** Secrets that their place in a URL or a header gives away. */
export function httpSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const found of text.matchAll(URL_PASSWORD)) {
    const value = found[1] as string;
    if (!isPlaceholder(value)) secrets.push({ ...tailOf(found, value), context: 'url-password' });
  }
  for (const found of text.includes('@') ? text.matchAll(OTHER_LOGIN) : []) {
    const value = (found[1] ?? found[2] ?? found[3]) as string;
    const isSecret = !isPlaceholder(value) && (!found[1] || looksGenerated(value));
    if (isSecret) secrets.push({ ...tailOf(found, value), unreported: true });
  }
  for (const found of text.matchAll(BEARER)) {
    const value = found[1] as string;
    if (looksMadeUp(value) && !isPlaceholder(value)) secrets.push(tailOf(found, value));
  }
  for (const found of text.matchAll(SIGNATURE)) {
    const value = (found[1] ?? found[2] ?? found[3]) as string;
    if (looksGenerated(value) && !isPlaceholder(value)) secrets.push({ ...tailOf(found, value), unreported: true });
  }
  return secrets;
}

/** Whether it is a part of a link that S3 or Cloud Storage signed, which is made to be handed on. */
export function isInSignedLink(text: string, { start }: Secret): boolean {
  return /(?:[?&;]X-(?:Amz|Goog)-[a-z-]+|AccessKeyId|&x-amz-security-token)=$/i.test(
    text.slice(Math.max(0, start - 30), start),
  );
}

/** The values in a Cookie or Set-Cookie header that starts at `from`. Each has its own mask. */
export function cookieSecrets(text: string, from: number): Secret[] {
  const secrets: Secret[] = [];
  let end = from;
  for (let entry = matchAt(COOKIE_ENTRY, text, end); entry; entry = matchAt(COOKIE_ENTRY, text, end)) {
    const [spelled, name = '', value = ''] = entry;
    end += spelled.length;
    if (isSecretCookie(name, value)) secrets.push({ start: end - 1 - value.length, end: end - 1 });
  }
  for (let found = matchAt(COOKIE, text, end); found; found = matchAt(COOKIE, text, end)) {
    const [spelled, name = '', quote = '', value = ''] = found;
    const start = end + name.length + 1 + quote.length;
    if (!COOKIE_ATTRIBUTE.test(name) && isSecretCookie(name, value)) secrets.push({ start, end: start + value.length });
    end += spelled.length;
    if (!/[;,] ?$/.test(spelled)) break;
    end += matchAt(COOKIE_FLAGS, text, end)?.[0].length ?? 0;
  }
  return secrets;
}

/** Settings such as `theme=dark` stay. */
export function isSecretCookie(name: string, value: string): boolean {
  if (isMask(value)) return true;
  if (isPlaceholder(value) || value === 'deleted') return false;
  return /sess|sid|auth|token|jwt|login|remember/i.test(name)
    ? value.length >= 4
    : looksMadeUp(value) || value.length >= 16;
}
