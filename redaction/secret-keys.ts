import { byKey, keyWords } from './key-words.js';
import { isMask } from './mask.js';
import {
  isAddress,
  isPassphrase,
  isPlaceholder,
  isPlainAddress,
  isReference,
  looksGenerated,
  looksLikePassword,
  looksMadeUp,
} from './secret-values.js';

/**
 * What a key says of its value. The less it says, the more the value itself must look like a secret.
 * - `certain`: `password`, `api_key`. Any value is one.
 * - `likely`: `secret`, `GITHUB_TOKEN`. Any value but a word is.
 * - `bare`: `token`, `authorization`. Nor is a reference number, such as a queue's or a payment's.
 * - `suffixed`: `password_reporting`. A certain key with words after it, which may or may not change its meaning.
 * - `possible`: `return_authorization`, `maps_key`. Businesses use these words too, so only a long random value is.
 */
export type KeyMeaning = 'certain' | 'likely' | 'bare' | 'suffixed' | 'possible' | 'pin' | 'cookie' | 'none';

/** The words that can make a key name a secret. */
export const SECRET_WORDS = 'pass pwd secret token key auth cookie credential pin cvv cvc psk'.split(' ');
export const CHINESE_SECRET_WORD = /密[码钥]|口令|令牌/;

/** After a secret's name, these make it the name of something about the secret. */
const ABOUT =
  /^(?:ids?|names?|types?|kind|ur[il]s?|endpoint|host|port|file|filename|path|dir|arn|ref|count|limit|length|len|size|min|max|usage|budget|cost|at|date|time|ttl|timeout|expir[a-z]*|policy|hint|label|field|input|prompt|header|prefix|suffix|format|pattern|regex|algorithm|method|mode|provider|status|state|error|message|version|scopes?|env|var|user|username|email|domain|fingerprint|sha|last|hasher?s|index|address|stdin)$/;

const KEY_OWNERS =
  'api|app|application|secret|private|access|signing|encryption|account|subscription|master|license|auth|unseal|recovery|preshared';
const TOKEN_USES = 'access|refresh|auth|oauth|api|id|session|bearer|bot|security';
/** Words before "token" and the like that tell of a login or a system, and not of a business. */
const SYSTEMS =
  'x|http|header|headers|proxy|basic|admin|user|service|client|personal|private|secret|deploy|ci|reset|csrf|xsrf|jwt|git|github|gitlab|slack|vault|npm|registry|db|database';
/** Things that are handed back and forth in the open, and looked up by their token or key. */
const HANDLES =
  'page|next|prev|previous|continuation|cursor|pagination|sync|resume|idempotency|first|eos|bos|pad|stop|public|publishable|booking|reservation|order|offer|quote|cart';
/** Their key is what a database or a cache finds them by. */
const KEYED =
  'cache|partition|sort|primary|foreign|unique|lookup|hash|object|s3|file|row|record|entity|item|dedup|routing|request|task|thread|message|event|issue|host';

const CERTAIN = new RegExp(
  `pass(?:word|wd|phrase|code)$|(?:^|_)(?:(?:${KEY_OWNERS})_?key|(?:${TOKEN_USES})_?token|(?:client|app|api|webhook|jwt)_?secret|(?:db|smtp|user|admin|mail|ftp|ssh|root|redis|mysql|store|key|require)_?(?:pass|pwd)|masterauth|(?:unseal|recovery)_?keys|pre_shared_key)$|(?:密码|密钥|口令)$`,
);
const LIKELY = new RegExp(
  `(?:^|_)(?:(?:${SYSTEMS})_?(?:token|auth|authorization|credentials?|pass)|secret|pwd)$|令牌$`,
);
const BARE = /^_?(?:token|auth|authorization|credentials?|pass)$/;
const POSSIBLE = /token$|_key$|(?:^|_)(?:auth|authorization|credentials?|pass)$/;
const HANDLE = new RegExp(`(?:^|_)(?:${HANDLES})_?(?:token|key)$|(?:^|_)(?:${KEYED})_?key$`);
const PIN = /(?:^|_)(?<!(?:postal|post|zip|area|address|city|gpio|map)_)(?:pin|cv[vc])$/;
/** These say which copy of a secret it is. */
const VARIANT =
  /^(?:v?\d*|prod|production|stag(?:e|ing)|dev|development|test|qa|uat|live|local|sandbox|old|new|current|primary|secondary|backup|ro|rw|confirm|confirmation|hash|value|string|plain|plaintext|raw|data|base|base64|b64|hex)$/;
const LONGEST_SUFFIX = 3;

export const meaningOf = byKey((key): KeyMeaning => {
  const words = keyWords(key.replace(/([A-Z])([A-Z][a-z])/g, '$1_$2')).split('_');
  // With words after it, it names a cipher or a key's identity.
  if (words.at(-1) === 'psk') return 'certain';
  const isVariable = /^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(key);
  let isPlain = true;
  for (let dropped = 0; dropped <= LONGEST_SUFFIX && words.length > 0; dropped++) {
    const name = words.join('_').replace(/\d+$/, '');
    if (HANDLE.test(name)) return 'none';
    const meaning = meaningOfEnding(name, isVariable);
    if (meaning !== 'none' && isPlain) return meaning;
    if (meaning === 'certain') return 'suffixed';
    if (meaning === 'likely' || meaning === 'bare') return 'possible';
    const word = words.pop() as string;
    if (ABOUT.test(word)) return 'none';
    isPlain &&= VARIANT.test(word);
  }
  return 'none';
});

function meaningOfEnding(name: string, isVariable: boolean): KeyMeaning {
  if (CERTAIN.test(name)) return 'certain';
  if (PIN.test(name)) return 'pin';
  if (/(?:^|_)cookies?$/.test(name)) return 'cookie';
  // The environment holds settings, and no bookings.
  if (LIKELY.test(name) || (isVariable && /_(?:token|auth|pass)$/.test(name))) return 'likely';
  if (BARE.test(name)) return 'bare';
  return POSSIBLE.test(name) ? 'possible' : 'none';
}

const QUALIFIER = new RegExp(`^(?:${KEY_OWNERS}|${TOKEN_USES}|${HANDLES}|postal)$`, 'i');

/** Whether a word of prose belongs to the name that follows it, as in "API key" and "page token". */
export function isQualifier(word: string): boolean {
  return QUALIFIER.test(word);
}

export function isSecretUnder(meaning: KeyMeaning, value: string): boolean {
  if (meaning === 'none') return false;
  if (isMask(value)) return true;
  if (isPlaceholder(value)) return false;
  if (meaning === 'certain') return !isPlainAddress(value);
  if (isAddress(value)) return false;
  if (meaning === 'likely') return looksMadeUp(value) || isPassphrase(value);
  if (meaning === 'bare') return (looksMadeUp(value) && !isReference(value)) || isPassphrase(value);
  if (meaning === 'suffixed') return looksLikePassword(value);
  return meaning === 'pin' ? /^\d{3,8}$/.test(value) : looksGenerated(value);
}

/** Whether a value under such a key may well be harmless. */
export function isDoubtful(meaning: KeyMeaning): boolean {
  return meaning === 'possible' || meaning === 'suffixed';
}

const OF_AN_ADDRESS = /addr|street|road|city|district|locality|landmark|postal|ship|deliver|\bstate\b/i;

/** India's postcodes have six digits, and are called PINs. */
export function isPostalPin(value: string, surroundings: string): boolean {
  return /^[1-9]\d{5}$/.test(value) && OF_AN_ADDRESS.test(surroundings);
}
