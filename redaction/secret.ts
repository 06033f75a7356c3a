import type { Match } from './matches.js';

/** A secret, where it stands in a text. */
export interface Secret extends Match {
  /** What the stretch stands for, when it is spelled with escapes. */
  decoded?: string;
  /** What `findSecrets` calls it, when its surroundings say more than its spelling. */
  context?: string;
  /** Masked to be safe, but never reported: it may be harmless, or meant to be handed on, as a signed link is. */
  unreported?: boolean;
  /** For a number in JSON within prose: the quote that its mask needs. */
  quote?: string;
}

export function secretValue(text: string, { start, end, decoded }: Secret): string {
  return decoded ?? text.slice(start, end);
}
