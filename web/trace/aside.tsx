import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { StoredEntry, Trace, Verdict } from '../api/types.js';
import { tracesLink } from '../app/links.js';
import { dollars, number, plural } from '../ui/format.js';
import { Meter } from '../ui/marks.js';
import { Panel } from '../ui/panel.js';
import { Value } from './value.js';

export function RiskParts({ verdict }: { verdict: Verdict | null }): ReactNode {
  if (!verdict) return null;
  const total = (
    <span>
      <b>{Math.round(verdict.risk)}</b> <span className="muted small">of 100</span>
    </span>
  );
  return (
    <Panel title="Risk" aside={total}>
      <dl className="risk-parts">
        {Object.entries(verdict.riskParts).map(([name, points]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <Meter share={points / 100} tone={verdict.status} />
              {Math.round(points)}
            </dd>
          </div>
        ))}
      </dl>
    </Panel>
  );
}

export function Skipped({ verdict }: { verdict: Verdict | null }): ReactNode {
  if (!verdict?.skipped.length) return null;
  return (
    <Panel title="Skipped checks">
      <dl className="pairs">
        {[...Map.groupBy(verdict.skipped, ({ rule }) => rule)].map(([rule, skips]) => (
          <div key={rule}>
            <dt>{rule}</dt>
            <dd>
              <Value value={[...new Set(skips.map(({ reason }) => reason))].join('\n')} prose />
            </dd>
          </div>
        ))}
      </dl>
    </Panel>
  );
}

export function Scores({ trace }: { trace: Trace }): ReactNode {
  const scores = Object.entries(trace.scores);
  if (scores.length === 0) return null;
  return (
    <Panel title="Scores">
      <dl className="pairs">
        {scores.map(([name, { value, label, comment }]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              <Value value={value} />
              {label && <Value value={label} prose />}
              {comment && <Value value={comment} prose />}
            </dd>
          </div>
        ))}
      </dl>
    </Panel>
  );
}

export function Models({ trace }: { trace: Trace }): ReactNode {
  if (trace.models.length === 0) return null;
  return (
    <Panel title="Models">
      <dl className="pairs">
        {trace.models.map((use) => (
          <div key={`${use.provider} ${use.model}`}>
            <dt>
              <Link to={tracesLink({ model: use.model })}>{use.model}</Link>
            </dt>
            <dd>{figuresOf(use)}</dd>
          </div>
        ))}
      </dl>
    </Panel>
  );
}

function figuresOf({ provider, calls, input, cached, output, cost }: Trace['models'][number]): string {
  const figures = [
    provider,
    plural(calls, 'call'),
    input !== undefined && `${number(input)} tokens in${cached ? ` (${number(cached)} cached)` : ''}`,
    output !== undefined && `${number(output)} out`,
    cost === undefined ? 'cost unknown' : dollars(cost),
  ];
  return figures.filter(Boolean).join(' · ');
}

export function Details({ entry: { trace, verdict } }: { entry: StoredEntry }): ReactNode {
  const own = { service: trace.service, conversation: trace.conversationId, 'rules hash': verdict?.rulesHash };
  const pairs = [...Object.entries(own), ...Object.entries(trace.attributes)];
  return (
    <details className="panel">
      <summary>Attributes</summary>
      <dl className="pairs padded">
        {pairs.map(
          ([name, value], index) =>
            value !== undefined && (
              // biome-ignore lint/suspicious/noArrayIndexKey: an attribute may share a name with one of ours
              <div key={index}>
                <dt>{name}</dt>
                <dd>
                  <Value value={value} />
                </dd>
              </div>
            ),
        )}
      </dl>
    </details>
  );
}
