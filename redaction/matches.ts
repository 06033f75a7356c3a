/** A stretch of text, from `start` up to `end`. */
export interface Match {
  start: number;
  end: number;
}

/** In the order of the text. Of two that overlap, the earlier stays, then the longer, then the first listed. */
export function withoutOverlaps<T extends Match>(matches: T[]): T[] {
  let covered = 0;
  return matches
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => {
      if (start < covered) return false;
      covered = end;
      return true;
    });
}

export function replaceMatches<T extends Match>(
  text: string,
  matches: T[],
  replacement: (match: T, value: string) => string,
): string {
  let replaced = '';
  let copied = 0;
  for (const match of withoutOverlaps(matches)) {
    replaced += text.slice(copied, match.start) + replacement(match, text.slice(match.start, match.end));
    copied = match.end;
  }
  return replaced + text.slice(copied);
}

export function extentOf(found: RegExpExecArray): Match {
  return { start: found.index, end: found.index + found[0].length };
}

/** Tries a sticky pattern at one place. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Where `value` stands, when it is the end of what was found. */
export function tailOf(found: RegExpExecArray, value: string): Match {
  const { end } = extentOf(found);
  return { start: end - value.length, end };
}
