import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useLocation } from 'react-router';
import { useUrlState } from '../app/links.js';
import { DecisionForm, ReviewNote } from '../decision/form.js';
import { Receipt, useDecisions } from '../decision/receipt.js';
import { Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import { Details, Models, RiskParts, Scores, Skipped } from './aside.js';
import { entryQuery } from './entry.js';
import { TraceHead } from './head.js';
import { focusOf } from './rows.js';
import { Turns } from './turns.js';
import { TraceView } from './view.js';

export function Component(): ReactNode {
  // The router's own parameter would read an id's literal "%2F" as a slash.
  const traceId = decodeURIComponent(useLocation().pathname.slice('/traces/'.length));
  return <TracePage key={traceId} traceId={traceId} />;
}

function TracePage({ traceId }: { traceId: string }): ReactNode {
  const query = useQuery(entryQuery(traceId));
  const [focus] = useUrlState(['step', 'rule', 'tool', 'toolStatus', 'text', 'sort']);
  const decisions = useDecisions();
  return (
    <div className="page">
      <title>{`Trace ${traceId} · tracegrade`}</title>
      <Loaded query={query}>
        {(entry) => (
          <>
            <TraceHead entry={entry} />
            <div className="trace-columns">
              <TraceView entry={entry} start={focusOf(entry, focus)} length="whole" />
              <aside className="stack" aria-label="About this trace">
                {entry.verdict && (
                  <Panel title="Decision">
                    <div className="stack">
                      <ReviewNote review={entry.review} />
                      <DecisionForm
                        key={entry.review?.decidedAt}
                        verdict={entry.verdict}
                        decisions={decisions}
                        onDecide={(ruling, verdict) => decisions.decide({ ruling, verdict })}
                      />
                    </div>
                  </Panel>
                )}
                <RiskParts verdict={entry.verdict} />
                <Skipped verdict={entry.verdict} />
                <Scores trace={entry.trace} />
                <Models trace={entry.trace} />
                {entry.trace.conversationId && <Turns trace={entry.trace} />}
                <Details entry={entry} />
              </aside>
            </div>
          </>
        )}
      </Loaded>
      <Receipt decisions={decisions} />
    </div>
  );
}
