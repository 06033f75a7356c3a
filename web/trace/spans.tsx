import { ChevronRight } from 'lucide-react';
import { type ReactNode, useCallback, useMemo, useState } from 'react';
import { useApi } from '../api/client.js';
import type { Evidence } from '../api/types.js';
import { duration } from '../ui/format.js';
import { LongList } from '../ui/long-list.js';
import { Loaded } from '../ui/states.js';
import { tracePath } from './entry.js';
import { spanTree } from './span-tree.js';

const OTHERS = {
  log: 'Log record',
  outcome: 'Posted outcome',
  score: 'Posted score',
  trace: 'Imported record, which has no spans',
};
const DEEPEST_INDENT = 10;

/** What is stored of a trace, as a waterfall. The span `spanId` starts open. */
export function Spans({ traceId, spanId }: { traceId: string; spanId?: string }): ReactNode {
  const query = useApi<{ items: Evidence[] }>(tracePath(traceId, '/spans'), {}, { live: false });
  return <Loaded query={query}>{({ items }) => <Waterfall evidence={items} spanId={spanId} />}</Loaded>;
}

function Waterfall({ evidence, spanId }: { evidence: Evidence[]; spanId?: string }): ReactNode {
  const { rows, startUs, lengthUs } = useMemo(() => {
    const spans = evidence.filter((item) => item.type === 'span');
    const startUs = spans.reduce((least, span) => Math.min(least, span.startUs), Number.POSITIVE_INFINITY);
    const rows = [
      ...spanTree(spans).map(({ span, depth }) => ({ item: span as Evidence, depth })),
      ...evidence.filter((item) => item.type !== 'span').map((item) => ({ item, depth: 0 })),
    ];
    return { rows, startUs, lengthUs: spans.reduce((most, span) => Math.max(most, span.endUs - startUs), 1) };
  }, [evidence]);
  const wanted = rows.findIndex(({ item }) => item.type === 'span' && item.spanId === spanId);
  const [open, setOpen] = useState<number[]>([wanted]);
  const share = (us: number): string => `${(100 * Math.max(0, us)) / lengthUs}%`;
  const keyOf = useCallback((index: number) => index, []);

  return (
    <LongList
      label="Raw spans"
      count={rows.length}
      rowHeight={37}
      keyOf={keyOf}
      scrollTo={{ index: wanted, cause: spanId }}
    >
      {(index) => {
        const { item, depth } = rows[index] as (typeof rows)[number];
        const isOpen = open.includes(index);
        const toggle = (): void => setOpen(isOpen ? open.filter((each) => each !== index) : [...open, index]);
        return (
          <div className="span">
            <button type="button" aria-expanded={isOpen} onClick={toggle}>
              <span className="clip" style={{ paddingLeft: 14 * Math.min(depth, DEEPEST_INDENT) }}>
                <ChevronRight /> {item.type === 'span' ? item.name : OTHERS[item.type]}{' '}
                {item.type === 'log' && <span className="muted">{item.name}</span>}
                {item.type === 'span' && item.statusCode === 2 && (
                  <span className="badge" data-tone="fail">
                    error
                  </span>
                )}
              </span>
              {item.type === 'span' && (
                <>
                  <span className="track" data-tone={item.statusCode === 2 ? 'fail' : undefined}>
                    <i style={{ left: share(item.startUs - startUs), width: share(item.endUs - item.startUs) }} />
                  </span>
                  <span className="number muted small">{duration((item.endUs - item.startUs) / 1000)}</span>
                </>
              )}
            </button>
            {isOpen && <pre className="code">{JSON.stringify(item, null, 2)}</pre>}
          </div>
        );
      }}
    </LongList>
  );
}
