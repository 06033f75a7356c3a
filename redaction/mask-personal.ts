import { editText } from './json-text.js';
import { maskOf } from './mask.js';
import { replaceMatches } from './matches.js';
import { personalDetailsIn } from './personal-details.js';

/**
 * Masks emails, phones, and card and identity numbers anywhere, and names, addresses and birth dates under their keys.
 * It sees one span at a time, so a name in free text stays.
 */
export function maskPersonal(text: string, key: string): string {
  return editText(text, (leaf) =>
    replaceMatches(leaf.value, personalDetailsIn(leaf), ({ kind }, value) =>
      maskOf(kind, value.toLowerCase().replace(/phone|card|identity/.test(kind) ? /\W/g : /\s/g, ''), key),
    ),
  );
}
