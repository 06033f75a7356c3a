import { Dices } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import type { QueueItem, QueueReply } from '../api/types.js';
import { number } from '../ui/format.js';
import { StatusIcon } from '../ui/marks.js';
import { groupOf, isSameGroup } from './order.js';

const KEYS = [
  [['J', 'K'], 'trace'],
  [['⇧J', '⇧K'], 'group'],
  [['F'], 'finding'],
  [['O'], 'open'],
  [['D'], 'case'],
  [['U'], 'undo'],
] as const;

interface Props {
  queue: QueueReply;
  current?: QueueItem;
  onChoose(item: QueueItem): void;
}

/** The groups, with the open trace's group unfolded. */
export function QueueList({ queue, current, onChoose }: Props): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  const currentId = current?.traceId;
  useEffect(() => {
    // scrollIntoView would move the page as well.
    const open = list.current?.querySelector<HTMLElement>('[aria-current=true]');
    if (currentId && open) list.current?.scrollTo({ top: open.offsetTop - list.current.clientHeight / 2 });
  }, [currentId]);

  return (
    <nav className="panel queue" aria-label="Queue">
      <ol ref={list}>
        {[...Map.groupBy(queue.items, groupOf)].map(([id, members]) => {
          const head = members[0] as QueueItem;
          const isOpen = isSameGroup(head, current);
          const isSample = head.reason === 'sample';
          return (
            <li key={id} data-open={isOpen}>
              <button type="button" className="group" aria-expanded={isOpen} onClick={() => onChoose(head)}>
                {isSample ? <Dices className="toned" data-tone="pass" /> : <StatusIcon status={head.status} />}
                <span>
                  <b>{isSample ? 'Sampled pass' : (head.rules[0] ?? 'No finding')}</b>
                  {head.rules.length > 1 && <span className="small">+ {head.rules.slice(1).join(', ')}</span>}
                  <span className="muted small clip">
                    {[`risk ${Math.round(head.risk)}`, head.category, head.agent].filter(Boolean).join(' · ')}
                  </span>
                </span>
                {!isSample && <span className="badge">{number(head.groupSize)}</span>}
              </button>
              {isOpen && (
                <ol>
                  {members.map((item) => (
                    <li key={item.traceId}>
                      <button type="button" aria-current={item.traceId === currentId} onClick={() => onChoose(item)}>
                        <span className="clip">{item.input || item.traceId}</span>
                        {item.reason === 'reopened' && <span className="badge">reopened</span>}
                        <span className="muted small">{Math.round(item.risk)}</span>
                      </button>
                    </li>
                  ))}
                  {head.groupSize > members.length && (
                    <li className="muted small more">
                      {number(head.groupSize - members.length)} more follow as you decide
                    </li>
                  )}
                </ol>
              )}
            </li>
          );
        })}
        {queue.next && <li className="muted small more">More groups follow as you decide</li>}
      </ol>
      <p className="keys muted small">
        {KEYS.map(([keys, meaning]) => (
          <span key={meaning}>
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
            {meaning}
          </span>
        ))}
      </p>
    </nav>
  );
}
