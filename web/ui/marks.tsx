import { CircleCheck, CircleDashed, CircleHelp, CircleX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Decision, Rate, TraceSummary } from '../api/types.js';
import { percent } from './format.js';

type Status = TraceSummary['status'];

const ICONS = {
  fail: CircleX,
  suspect: TriangleAlert,
  inconclusive: CircleHelp,
  pass: CircleCheck,
  ungraded: CircleDashed,
};

export const DECISION_WORDS: Record<Decision, string> = {
  agent: 'The agent was wrong',
  rule: 'The rule was wrong',
  contract: 'The contract was wrong',
  fine: 'Nothing was wrong',
};

export function toneOfSeverity(severity: string): Status {
  return severity === 'hard' ? 'fail' : 'suspect';
}

export function StatusIcon({ status }: { status: Status }): ReactNode {
  const Icon = ICONS[status];
  return <Icon className="toned" data-tone={status} role="img" aria-label={status} />;
}

export function StatusBadge({ status }: { status: Status }): ReactNode {
  const Icon = ICONS[status];
  return (
    <span className="badge" data-tone={status}>
      <Icon />
      {status}
    </span>
  );
}

export function SeverityBadge({ severity }: { severity: string }): ReactNode {
  return (
    <span className="badge" data-tone={toneOfSeverity(severity)}>
      {severity}
    </span>
  );
}

/** A bar that repeats the figure beside it. `share` runs from 0 to 1. */
export function Meter({ share, tone }: { share: number; tone?: string }): ReactNode {
  return (
    <span className="meter" data-tone={tone} aria-hidden>
      <span style={{ width: `${100 * Math.min(1, share || 0)}%` }} />
    </span>
  );
}

export function RateText({ rate }: { rate: Rate }): ReactNode {
  return (
    <>
      {percent(rate.rate)}{' '}
      <span className="muted small" title="95% interval">
        ({Math.floor(100 * rate.low)}–{Math.ceil(100 * rate.high)}%)
      </span>
    </>
  );
}
