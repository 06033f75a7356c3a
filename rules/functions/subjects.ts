import { isObject, type Step } from '../../trace/index.js';
import { forEachLeaf } from './values.js';

const NAMES_A_THING =
  /(?:^|_)(?:ids?|uuid|sku|no|number|ref|to|recipient|email|path|file|filename|url)$|[a-z](?:Id|ID|Number|Path)s?$|号$/;
/** Many calls on different things share these. */
const NAMES_AN_OWNER = /user|customer|account|payment|tenant|session|org|calendar|project|workspace|用户|客户/i;
const RETRY_TOKEN = /idempot|dedup|client_?token|request_?id/i;

/** What a call acts on, in lower case: the order of a refund, the recipient of a message, the path of a file. */
export function subjectsOf({ args, subject }: Step): string[] {
  if (subject !== undefined) {
    const declared: string[] = [];
    forEachLeaf(subject, (leaf) => declared.push(String(leaf).toLowerCase()));
    return declared;
  }
  if (typeof args === 'string') return [args.toLowerCase()];
  if (!isObject(args)) return [];
  const things: string[] = [];
  const owners: string[] = [];
  for (const key of Object.keys(args)) {
    if (RETRY_TOKEN.test(key)) continue;
    const value = args[key];
    if (!NAMES_A_THING.test(key) && !(typeof value === 'string' && /^#?[A-Z]{1,5}-?\d+$/.test(value))) continue;
    forEachLeaf(value, (leaf) => (NAMES_AN_OWNER.test(key) ? owners : things).push(String(leaf).toLowerCase()));
  }
  return things.length > 0 ? things : owners;
}

/** With such a key, the tool itself makes a repeat harmless. */
export function hasRetryToken({ args }: Step): boolean {
  return isObject(args) && Object.keys(args).some((key) => RETRY_TOKEN.test(key));
}
