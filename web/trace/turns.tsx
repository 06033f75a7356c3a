import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/client.js';
import type { Trace, TraceSummary } from '../api/types.js';
import { traceLink, tracesLink } from '../app/links.js';
import { StatusIcon } from '../ui/marks.js';
import { Panel } from '../ui/panel.js';
import { Problem } from '../ui/states.js';
import { tracePath } from './entry.js';

export function Turns({ trace }: { trace: Trace }): ReactNode {
  const { data, error, refetch } = useApi<{ items: TraceSummary[] }>(
    tracePath(trace.id, '/turns'),
    {},
    { live: false },
  );
  const all = (
    <Link className="small" to={tracesLink({ conversation: trace.conversationId })}>
      List its traces
    </Link>
  );
  return (
    <Panel title="Conversation" aside={all} flush>
      {error && <Problem error={error} retry={refetch} />}
      <ol className="turns">
        {data?.items.map(({ traceId, status, input }) => (
          <li key={traceId}>
            <Link to={traceLink(traceId)} aria-current={traceId === trace.id ? 'page' : undefined}>
              <StatusIcon status={status} />
              <span className="clip">{input || traceId}</span>
            </Link>
          </li>
        ))}
      </ol>
    </Panel>
  );
}
