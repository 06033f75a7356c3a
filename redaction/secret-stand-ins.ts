import type { Leaf } from './json-text.js';
import { isMask } from './mask.js';
import type { Replacement } from './phrases.js';
import { secretValue } from './secret.js';
import { prefixLength, secretsIn } from './secrets.js';
import { Serials } from './serials.js';

/** A shorter secret is replaced only where it is marked as one: elsewhere it is likelier an amount or a word. */
const SHORTEST_DISTINCT = 6;
const SHORTEST_PIECE = 12;

/** A secret keeps its issuer's prefix, length and punctuation, so the rule about secrets still fires on its stand-in. */
export class SecretStandIns {
  private readonly serials = new Serials();
  /** Known secrets by their first characters, so that one pass finds them all. */
  private readonly byOpening = new Map<string, Set<string>>();

  learn(secret: string): void {
    if (secret.length < SHORTEST_DISTINCT || isMask(secret)) return;
    const opening = secret.slice(0, SHORTEST_DISTINCT);
    this.byOpening.set(opening, (this.byOpening.get(opening) ?? new Set<string>()).add(secret));
  }

  replacementsIn(leaf: Leaf): Replacement[] {
    const text = leaf.value;
    const matches = secretsIn(leaf);
    for (let start = 0; this.byOpening.size > 0 && start < text.length; start++) {
      for (const secret of this.byOpening.get(text.slice(start, start + SHORTEST_DISTINCT)) ?? []) {
        const end = start + secret.length;
        const isInWord = /[A-Za-z\d]/.test(text.charAt(start - 1) + text.charAt(end));
        if (text.startsWith(secret, start) && (!isInWord || secret.length >= SHORTEST_PIECE))
          matches.push({ start, end });
      }
    }
    return matches.map((match) => ({
      start: match.start,
      end: match.end,
      text: this.standIn(secretValue(text, match)),
    }));
  }

  private standIn(secret: string): string {
    if (isMask(secret)) return secret;
    const serial = String(this.serials.of(secret));
    if (/^\d+$/.test(secret)) return `9${serial.padStart(secret.length - 1, '0')}`;
    // The serial comes first, so that short stand-ins differ too.
    const filler = `${serial}FAKE`;
    const kept = prefixLength(secret);
    let position = 0;
    const body = secret
      .slice(kept)
      .replace(
        /(-----END [A-Z ]+-----|\.eyJ|\\[nr])|[\p{L}\d]/gu,
        (_, marker) => marker ?? filler[position++ % filler.length],
      );
    return secret.slice(0, kept) + body;
  }
}
