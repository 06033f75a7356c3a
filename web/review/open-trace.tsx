import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import type { Params } from '../api/client.js';
import type { QueueItem } from '../api/types.js';
import { DecisionForm, ReviewNote } from '../decision/form.js';
import type { Decisions } from '../decision/receipt.js';
import { RiskParts, Scores, Skipped } from '../trace/aside.js';
import { entryQuery } from '../trace/entry.js';
import { TraceHead } from '../trace/head.js';
import { TraceView } from '../trace/view.js';
import { number } from '../ui/format.js';
import { Loaded } from '../ui/states.js';

interface Props {
  item: QueueItem;
  group: { id: string; asOf: number; filter: Params };
  decisions: Decisions;
  onDecided(scope: 'trace' | 'group'): void;
}

export function OpenTrace({ item, group, decisions, onDecided }: Props): ReactNode {
  const query = useQuery(entryQuery(item.traceId));
  const [wantsGroup, setWantsGroup] = useState(false);
  const hasGroup = item.groupSize > 1;
  const scope = wantsGroup && hasGroup ? 'group' : 'trace';
  useHotkeys('g', () => setWantsGroup(!wantsGroup), { enabled: hasGroup });
  useEffect(() => void scrollTo(0, 0), []);
  return (
    <article className="open-trace" aria-label="The trace under review">
      <Loaded query={query}>
        {(entry) => (
          <>
            <TraceHead entry={entry} embedded />
            {item.reason === 'sample' && (
              <p className="note" data-tone="pass">
                This trace passed, and was drawn at random. Your decision measures what the rules miss.
              </p>
            )}
            <ReviewNote
              review={entry.review}
              lead={item.reason === 'reopened' ? 'A new hard finding came after this decision:' : undefined}
            />
            <TraceView entry={entry} length="brief" />
            <div className="halves">
              <RiskParts verdict={entry.verdict} />
              <Skipped verdict={entry.verdict} />
              <Scores trace={entry.trace} />
            </div>
            {entry.verdict && (
              <div className="decision-bar">
                <DecisionForm
                  verdict={entry.verdict}
                  decisions={decisions}
                  onDecide={(ruling, verdict) =>
                    decisions.decide({ ruling, verdict, group: scope === 'group' ? group : undefined }, () =>
                      onDecided(scope),
                    )
                  }
                >
                  {hasGroup && (
                    <label className="row whole-group" data-set={wantsGroup}>
                      <input
                        type="checkbox"
                        checked={wantsGroup}
                        onChange={(event) => setWantsGroup(event.target.checked)}
                      />
                      All {number(item.groupSize)} in this group <kbd>G</kbd>
                    </label>
                  )}
                </DecisionForm>
              </div>
            )}
          </>
        )}
      </Loaded>
    </article>
  );
}
