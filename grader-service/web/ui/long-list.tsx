import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';

/** Up to this many rows are all in the page, where the browser's own search can find them. */
const ALL_UP_TO = 200;

interface Props {
  label: string;
  count: number;
  rowHeight: number;
  /** Keep it the same between renders: a new one measures every row again. */
  keyOf(index: number): string | number;
  /** The row to bring into view, each time that `cause` changes. */
  scrollTo: { index: number; cause: unknown };
  children(index: number): ReactNode;
}

/** A list that scrolls with the page, and holds only the rows near the screen. */
export function LongList({ label, count, rowHeight, keyOf, scrollTo, children }: Props): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  const [top, setTop] = useState<number>();
  useLayoutEffect(() => setTop(Math.round((list.current?.getBoundingClientRect().top ?? 0) + scrollY)));
  const virtual = useWindowVirtualizer({
    count,
    estimateSize: () => rowHeight,
    getItemKey: keyOf,
    overscan: count <= ALL_UP_TO ? count : 8,
    scrollMargin: top,
    useFlushSync: false,
  });
  const isPlaced = top !== undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: rows that unfold shift the index, which is no reason to scroll
  useEffect(() => {
    if (isPlaced && scrollTo.index >= 0) virtual.scrollToIndex(scrollTo.index, { align: 'center' });
  }, [scrollTo.cause, isPlaced]);
  const items = virtual.getVirtualItems();
  const paddingTop = (items[0]?.start ?? 0) - (top ?? 0);
  return (
    <ol ref={list} className="long-list" aria-label={label} style={{ height: virtual.getTotalSize(), paddingTop }}>
      {items.map(({ key, index }) => (
        <li key={key} ref={virtual.measureElement} data-index={index} aria-posinset={index + 1} aria-setsize={count}>
          {children(index)}
        </li>
      ))}
    </ol>
  );
}
