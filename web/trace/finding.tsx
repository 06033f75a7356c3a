import type { ReactNode } from 'react';
import type { Finding } from '../api/types.js';
import { number, plural } from '../ui/format.js';
import { StatusIcon, toneOfSeverity } from '../ui/marks.js';
import { Panel } from '../ui/panel.js';

const STEPS_LINKED = 6;

export function FindingNote({ finding, children }: { finding: Finding; children?: ReactNode }): ReactNode {
  const tone = toneOfSeverity(finding.severity);
  return (
    <div className="finding" data-tone={tone}>
      <StatusIcon status={tone} />
      <div>
        <b>{finding.rule}</b> {finding.message}{' '}
        <span className="muted small kinds">
          {finding.severity} · {finding.layer} · {finding.category}
        </span>
      </div>
      {children}
    </div>
  );
}

/** One line for each rule, hard ones first. Every finding is also on its own step. */
export function Findings({ findings, onStep }: { findings: Finding[]; onStep(step: number): void }): ReactNode {
  const hardFirst = findings.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <Panel title={plural(findings.length, 'finding')} flush>
      {[...Map.groupBy(hardFirst, ({ rule }) => rule)].map(([rule, own]) => {
        const steps = [...new Set(own.flatMap(({ step }) => step ?? []))];
        return (
          <FindingNote key={rule} finding={own[0] as Finding}>
            <span className="steps muted small">
              {steps.length > 0 && 'Step'}
              {steps.slice(0, STEPS_LINKED).map((step) => (
                <button key={step} type="button" aria-label={`Go to step ${step}`} onClick={() => onStep(step)}>
                  {step}
                </button>
              ))}
              {steps.length > STEPS_LINKED && `+${number(steps.length - STEPS_LINKED)}`}
            </span>
          </FindingNote>
        );
      })}
    </Panel>
  );
}
