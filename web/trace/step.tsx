import { Bot, User, Wrench } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { Finding, Step } from '../api/types.js';
import { duration, shorten } from '../ui/format.js';
import { Meter } from '../ui/marks.js';
import { FindingNote } from './finding.js';
import { Value } from './value.js';

const KINDS = { user: [User, 'User'], assistant: [Bot, 'Agent'], tool: [Wrench, 'Tool'] } as const;
const ENDINGS = {
  error: ['error', 'fail'],
  timeout: ['timeout: effect unknown', 'fail'],
  unknown: ['never ended', 'inconclusive'],
  waiting: ['waiting for approval', 'inconclusive'],
  denied: ['denied', 'inconclusive'],
} as const;
const LONGEST_NAME = 40;

interface Props {
  step: Step;
  /** The trace's own agent, whose steps need no name. */
  leadAgent?: string;
  findings?: Finding[];
  isTarget: boolean;
  isParallel: boolean;
  longestMs: number;
  onSpan(spanId: string): void;
}

export const StepRow = memo(function StepRow(props: Props): ReactNode {
  const { step, leadAgent, findings = [], isTarget, isParallel, longestMs, onSpan } = props;
  const { index, kind, spanId, durationMs } = step;
  const [Icon, who] = KINDS[kind];
  const content = (field: 'text' | 'args' | 'result'): ReactNode => {
    const value = step[field];
    const isGap = step.gaps?.includes(field);
    if (value === undefined) return isGap && <span className="gap">Not recorded</span>;
    return (
      <>
        <Value value={value} prose={field === 'text'} />
        {isGap && <span className="gap">Recorded in part</span>}
      </>
    );
  };
  // A failed call's result is often its error again.
  const isError = !!step.error && typeof step.result === 'string' && step.result.includes(step.error);
  const parts = [
    ['args', content('args')],
    ['result', !isError && content('result')],
    ['error', isError ? content('result') : step.error && <Value value={step.error} />],
  ] as const;

  return (
    <div className="step" data-kind={kind} data-earlier={index < 0} aria-current={isTarget ? 'step' : undefined}>
      <span className="index">{index < 0 ? '' : index}</span>
      <span className="avatar">
        <Icon />
      </span>
      <div className="body">
        <div className="row wrap">
          <b>{step.tool ?? who}</b>
          {index < 0 && <span className="muted small">earlier turn</span>}
          {step.agent !== undefined && step.agent !== leadAgent && (
            <span className="muted">
              by <bdi>{shorten(step.agent, LONGEST_NAME)}</bdi>
            </span>
          )}
          <StatusBadges step={step} />
          {isParallel && <span className="badge">parallel, round {step.round}</span>}
          <span className="row timing muted small">
            {spanId && index >= 0 && (
              <button type="button" className="link" onClick={() => onSpan(spanId)}>
                span
              </button>
            )}
            {durationMs !== undefined && (
              <span>
                {duration(durationMs)}
                <Meter share={durationMs / longestMs} />
              </span>
            )}
          </span>
        </div>
        {kind === 'tool' ? (
          <dl>
            {parts.map(
              ([name, shown]) =>
                shown && (
                  <div key={name} data-part={name}>
                    <dt>{name}</dt>
                    <dd>{shown}</dd>
                  </div>
                ),
            )}
          </dl>
        ) : (
          content('text')
        )}
        {findings.map((finding) => (
          <FindingNote key={`${finding.rule} ${finding.message}`} finding={finding} />
        ))}
      </div>
    </div>
  );
});

function StatusBadges({ step: { status = 'ok', approval } }: { step: Step }): ReactNode {
  const by = approval?.by === undefined ? '' : ` by ${shorten(approval.by, LONGEST_NAME)}`;
  return (
    <>
      {approval?.approved && (
        <span className="badge" data-tone="pass">
          approved{by}
        </span>
      )}
      {status !== 'ok' && (
        <span className="badge" data-tone={ENDINGS[status][1]}>
          {ENDINGS[status][0]}
          {status === 'denied' && by}
        </span>
      )}
    </>
  );
}
