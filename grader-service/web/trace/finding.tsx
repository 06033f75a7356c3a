import type { ReactNode } from 'react';
import type { Finding } from '../api/types.js';
import { StatusIcon, toneOfSeverity } from '../ui/marks.js';

export function FindingNote({ finding, children }: { finding: Finding; children?: ReactNode }): ReactNode {
  const tone = toneOfSeverity(finding.severity);
  return (
    <div className="finding" data-tone={tone}>
      <StatusIcon status={tone} />
      <div>
        <b>{finding.rule}</b>{' '}
        <span className="muted small">
          {finding.severity} · {finding.layer} · {finding.category}
        </span>
        <p>{finding.message}</p>
      </div>
      {children}
    </div>
  );
}
