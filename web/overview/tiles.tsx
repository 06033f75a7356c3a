import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Figures } from '../api/types.js';
import { compact, duration, number, percent, plural } from '../ui/format.js';
import { AGENT_FAILED, AGENT_SUSPECT, type Drill, OUTAGES, outagesOf } from './drill.js';

export function Tiles({ totals, drill }: { totals: Figures; drill: Drill }): ReactNode {
  const { traces, agentFail, agentSuspect, inconclusive, inputTokens, outputTokens } = totals;
  const tokens = inputTokens + outputTokens;
  const share = (name: string, count: number, tone: string, to: string): Tile => ({
    name,
    value: percent(count, traces),
    detail: plural(count, 'trace'),
    tone,
    to,
  });
  const tiles: Tile[] = [
    { name: 'Traces', value: number(traces), detail: `${percent(totals.pass, traces)} passed`, to: drill({}) },
    share('Failed', agentFail, 'fail', drill(AGENT_FAILED)),
    share('Suspect', agentSuspect, 'suspect', drill(AGENT_SUSPECT)),
    share('Inconclusive', inconclusive, 'inconclusive', drill({ status: 'inconclusive' })),
    share('Tool outages', outagesOf(totals), 'ungraded', drill(OUTAGES)),
    {
      name: 'Duration, p95',
      value: duration(totals.p95Ms),
      detail: totals.p50Ms === null ? 'Not recorded' : `${duration(totals.p50Ms)} median`,
      to: drill({ sort: 'duration' }),
    },
    {
      name: 'Tokens',
      value: tokens > 0 ? compact(tokens) : '–',
      detail: tokens > 0 ? `${compact(Math.round(tokens / traces))} a trace` : 'Not recorded',
      to: drill({ sort: 'tokens' }),
    },
  ];
  return (
    <div className="tiles">
      {tiles.map(({ name, value, detail, tone, to }) => (
        <Link key={name} to={to} className="tile" data-tone={tone}>
          <span className="name">{name}</span> <strong>{value}</strong> <span className="muted small">{detail}</span>
        </Link>
      ))}
    </div>
  );
}

interface Tile {
  name: string;
  value: string;
  detail: string;
  tone?: string;
  to: string;
}
