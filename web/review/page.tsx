import { useQueryClient } from '@tanstack/react-query';
import { Inbox } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { useNavigate } from 'react-router';
import { type Params, useApi } from '../api/client.js';
import type { Facets, QueueItem, QueueReply } from '../api/types.js';
import { traceLink, useUrlState } from '../app/links.js';
import { Receipt, useDecisions } from '../decision/receipt.js';
import { entryQuery } from '../trace/entry.js';
import { number, plural } from '../ui/format.js';
import { RateText } from '../ui/marks.js';
import { PageHead } from '../ui/panel.js';
import { FacetSelect, RangeSelect, sinceOf } from '../ui/selects.js';
import { Empty, Loaded } from '../ui/states.js';
import { OpenTrace } from './open-trace.js';
import { isSameGroup, successor } from './order.js';
import { QueueList } from './queue-list.js';
import './review.css';

const PER_GROUP = 10;

export function Component(): ReactNode {
  const [state, change] = useUrlState(['since', 'until', 'agent', 'rule']);
  const filter = { ...state, since: sinceOf(state) };
  const queue = useApi<QueueReply>('review', { ...filter, perGroup: PER_GROUP });
  const facets = useApi<Facets>('facets', {}, { live: false });
  return (
    <div className="page">
      <PageHead title="Review" lead={queue.data ? <Lead queue={queue.data} /> : '\u00a0'}>
        <FacetSelect
          name="Agent"
          values={facets.data?.agent}
          value={state.agent}
          onChange={(agent) => change({ agent })}
        />
        <FacetSelect name="Rule" values={facets.data?.rule} value={state.rule} onChange={(rule) => change({ rule })} />
        <RangeSelect range={state} onChange={change} />
      </PageHead>
      <Loaded query={queue}>
        {(data) => <Desk key={JSON.stringify([filter, queue.isPlaceholderData])} queue={data} filter={filter} />}
      </Loaded>
    </div>
  );
}

function Lead({ queue: { waiting, misses } }: { queue: QueueReply }): ReactNode {
  return (
    <>
      {plural(waiting, 'flagged trace waits', 'flagged traces wait')} · Miss rate:{' '}
      {misses ? (
        <>
          <RateText rate={misses} />, {number(misses.count)} of {plural(misses.total, 'sampled pass', 'sampled passes')}
        </>
      ) : (
        'no sampled pass is decided yet'
      )}
    </>
  );
}

function Desk({ queue, filter }: { queue: QueueReply; filter: Params }): ReactNode {
  const queries = useQueryClient();
  const navigate = useNavigate();
  const { items } = queue;
  const [chosenId, choose] = useState<string>();
  const decisions = useDecisions(choose);
  // The open trace stays open while arrivals reorder the queue, even if they push it off the list.
  const [held, hold] = useState<QueueItem>();
  const kept = held?.traceId === chosenId ? held : undefined;
  const current =
    items.find(({ traceId }) => traceId === chosenId) ?? kept ?? (decisions.isBusy ? undefined : items[0]);
  if (current && current !== held) hold(current);
  if (current && current.traceId !== chosenId) choose(current.traceId);

  const place = items.findIndex(({ traceId }) => traceId === current?.traceId);
  const go = (item: QueueItem | undefined): void => item && choose(item.traceId);
  const heads = items.filter((item, index) => !isSameGroup(item, items[index - 1]));
  const headPlace = heads.findIndex((head) => isSameGroup(head, current));
  useHotkeys('j', () => go(items[place + 1]));
  useHotkeys('k', () => go(items[place - 1]));
  useHotkeys('shift+j', () => go(heads[headPlace + 1]));
  useHotkeys('shift+k', () => go(heads[headPlace - 1]));
  useHotkeys('o', () => current && navigate(traceLink(current.traceId)));
  const nextId = items[place + 1]?.traceId;
  useEffect(() => {
    if (nextId) void queries.prefetchQuery(entryQuery(nextId));
  }, [nextId, queries]);

  if (!current && items.length === 0) {
    return (
      <>
        <Empty icon={Inbox} title="Nothing waits for review">
          <p>Flagged traces appear here as they are graded, riskiest first.</p>
        </Empty>
        <Receipt decisions={decisions} />
      </>
    );
  }
  return (
    <div className="desk">
      <QueueList queue={queue} current={current} onChoose={go} />
      {current ? (
        <OpenTrace
          key={current.traceId}
          item={current}
          group={{ id: current.group, asOf: queue.asOf, filter }}
          decisions={decisions}
          onDecided={(scope) => choose(successor(items, current, scope)?.traceId)}
        />
      ) : (
        <div className="skeleton" />
      )}
      <Receipt decisions={decisions} />
    </div>
  );
}
