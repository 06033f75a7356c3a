import type { QueueItem } from '../api/types.js';

/** A sampled pass is a group of one. */
export function groupOf(item: QueueItem): string {
  return item.group || `sample ${item.traceId}`;
}

export function isSameGroup(item: QueueItem, other: QueueItem | undefined): boolean {
  return other !== undefined && groupOf(item) === groupOf(other);
}

/** Where to go once a trace, or its group, is decided: onwards if there is more, else back. */
export function successor(items: QueueItem[], decided: QueueItem, scope: 'trace' | 'group'): QueueItem | undefined {
  const stays = (item: QueueItem): boolean =>
    scope === 'group' ? !isSameGroup(item, decided) : item.traceId !== decided.traceId;
  const place = items.findIndex(({ traceId }) => traceId === decided.traceId);
  return items.slice(place + 1).find(stays) ?? items.findLast(stays);
}
