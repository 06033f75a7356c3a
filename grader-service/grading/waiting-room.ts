/** The stamp of a wait that no unread arrival is behind. */
export const NOTHING_UNREAD = Number.POSITIVE_INFINITY;

/** Traces to be graded at a set time: those with no root yet, and those whose grading must be tried again. */
export class WaitingRoom {
  readonly #waits = new Map<string, { at: number; unreadSince: number }>();

  /** Of two waits for one trace, the earlier time and the older stamp hold. */
  add(traceId: string, at: number, unreadSince: number): void {
    const wait = this.#waits.get(traceId) ?? { at, unreadSince };
    this.#waits.set(traceId, { at: Math.min(at, wait.at), unreadSince: Math.min(unreadSince, wait.unreadSince) });
  }

  unreadSince(traceId: string): number {
    return this.#waits.get(traceId)?.unreadSince ?? NOTHING_UNREAD;
  }

  release(traceId: string): void {
    this.#waits.delete(traceId);
  }

  due(now: number, most: number): string[] {
    const due: string[] = [];
    for (const [traceId, { at }] of this.#waits) if (at <= now && due.push(traceId) === most) break;
    return due;
  }

  earliest(): { at: number; unreadSince: number } {
    const earliest = { at: Number.POSITIVE_INFINITY, unreadSince: NOTHING_UNREAD };
    for (const { at, unreadSince } of this.#waits.values()) {
      earliest.at = Math.min(earliest.at, at);
      earliest.unreadSince = Math.min(earliest.unreadSince, unreadSince);
    }
    return earliest;
  }
}
