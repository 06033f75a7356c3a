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

/** A list that scrolls with the page. A long one holds only the rows near the screen. */
export function LongList(props: Props): ReactNode {
  return props.count <= ALL_UP_TO ? <WholeList {...props} /> : <VirtualList {...props} />;
}

function WholeList({ label, count, keyOf, scrollTo, children }: Props): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  useScroll(scrollTo, true, (index) => list.current?.children[index]?.scrollIntoView({ block: 'center' }));
  return (
    <ol ref={list} aria-label={label}>
      {Array.from({ length: count }, (_, index) => (
        <li key={keyOf(index)}>{children(index)}</li>
      ))}
    </ol>
  );
}

function useScroll({ index, cause }: Props['scrollTo'], isReady: boolean, scroll: (index: number) => void): void {
  // biome-ignore lint/correctness/useExhaustiveDependencies: rows that unfold shift the index, which is no reason to scroll
  useEffect(() => {
    if (isReady && index >= 0) scroll(index);
  }, [cause, isReady]);
}

function VirtualList({ label, count, rowHeight, keyOf, scrollTo, children }: Props): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  const [top, setTop] = useState<number>();
  useLayoutEffect(() => setTop(Math.round((list.current?.getBoundingClientRect().top ?? 0) + scrollY)));
  const virtual = useWindowVirtualizer({
    count,
    estimateSize: () => rowHeight,
    getItemKey: keyOf,
    overscan: 8,
    scrollMargin: top,
    useFlushSync: false,
  });
  useScroll(scrollTo, top !== undefined, (index) => virtual.scrollToIndex(index, { align: 'center' }));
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
