import { createHmac } from 'node:crypto';

const HASH_LETTERS = 14;

/** Matches a mask; its group is the kind. */
export const MASK = new RegExp(`masked-([a-z]+(?:-[a-z]+){0,2})-[a-z]{${HASH_LETTERS}}`, 'g');

const WHOLE_MASK = new RegExp(`^${MASK.source}$`);

/**
 * A mask is lower-case letters and hyphens. So it needs no escape in JSON or in a URL, and no rule takes it for an id
 * or an amount. The hash is keyed, or a weak password could be found by trying.
 */
export function maskOf(kind: string, value: string, key: string): string {
  const hash = createHmac('sha256', key).update(value).digest();
  for (let at = 0; at < HASH_LETTERS; at++) hash[at] = 97 + ((hash[at] as number) % 26);
  return `masked-${kind}-${hash.toString('latin1', 0, HASH_LETTERS)}`;
}

export function isMask(value: string): boolean {
  return WHOLE_MASK.test(value);
}
