import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { StoredEntry } from '../api/types.js';
import { traceLink, tracesLink } from '../app/links.js';
import { CaseButton } from '../decision/case-button.js';
import { CopyButton } from '../ui/copy-button.js';
import { dollars, duration, number, plural, time } from '../ui/format.js';
import { StatusBadge } from '../ui/marks.js';

/** An `embedded` head is on another page, and links to the trace's own. */
export function TraceHead({ entry, embedded }: { entry: StoredEntry; embedded?: boolean }): ReactNode {
  const { trace, verdict, gradable } = entry;
  const Title = embedded ? 'h2' : 'h1';
  return (
    <div className="trace-head">
      <div>
        <div className="row">
          {verdict || !gradable ? (
            <StatusBadge status={verdict?.status ?? 'ungraded'} />
          ) : (
            <span className="badge">being graded</span>
          )}
          <code className="clip muted">{trace.id}</code>
          <CopyButton text={trace.id} what="the trace's id" />
        </div>
        <Title>{trace.input?.slice(0, 400) || 'No request was recorded'}</Title>
        <ul className="facts">
          {trace.agent && (
            <li>
              <Link to={tracesLink({ agent: trace.agent, version: trace.version })}>
                {trace.agent} {trace.version}
              </Link>
            </li>
          )}
          {trace.environment && (
            <li>
              <Link to={tracesLink({ environment: trace.environment })}>{trace.environment}</Link>
            </li>
          )}
          {trace.user && (
            <li>
              <Link to={tracesLink({ user: trace.user })}>user {trace.user}</Link>
            </li>
          )}
          {verdict?.category && (
            <li>
              <Link to={tracesLink({ category: verdict.category })}>{verdict.category}</Link>
            </li>
          )}
          {verdict && <li>risk {Math.round(verdict.risk)}</li>}
          {trace.start > 0 && <li>{time(trace.start)}</li>}
          {trace.durationMs > 0 && <li>{duration(trace.durationMs)}</li>}
          <li>{plural(trace.tools.length, 'tool call')}</li>
          {trace.tokens && (
            <li>
              {number(trace.tokens.input)} tokens in, {number(trace.tokens.output)} out
            </li>
          )}
          {trace.cost !== undefined && <li>{dollars(trace.cost)}</li>}
        </ul>
      </div>
      <div className="row">
        {embedded && (
          <Link className="button" to={traceLink(trace.id)}>
            <ExternalLink /> Open
          </Link>
        )}
        {verdict && <CaseButton traceId={trace.id} hotkey />}
      </div>
    </div>
  );
}
