import { CircleX, Info } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import type { StoredEntry } from '../api/types.js';
import { plural } from '../ui/format.js';
import { Findings } from './finding.js';
import { Spans } from './spans.js';
import { type Length, Timeline } from './timeline.js';
import { Value } from './value.js';
import './trace.css';

const UNFINISHED = {
  running: 'This run is still going, so its verdict may change.',
  abandoned: 'This run never finished: its root span did not arrive.',
};

/** What happened in a trace and what the rules made of it. It opens at the step `start`. */
export function TraceView(props: { entry: StoredEntry; start?: number; length: Length }): ReactNode {
  const { entry, start, length } = props;
  const { trace, verdict, gradable } = entry;
  // A new object for each jump, so that a second jump to the same step scrolls again.
  const [target, setTarget] = useState({ step: start });
  const [raw, setRaw] = useState<{ spanId?: string } | undefined>(gradable ? undefined : {});
  const findings = verdict?.findings ?? [];
  const jump = (step: number | undefined): void => {
    setRaw(undefined);
    setTarget({ step });
  };
  useHotkeys('f', () => {
    const steps = findings.flatMap(({ step }) => step ?? []).sort((a, b) => a - b);
    jump(steps.find((step) => step > (target.step ?? -1)) ?? steps[0]);
  });
  const notes = [
    !gradable && 'This trace is not graded: it has no model, tool or agent span.',
    trace.unfinished && UNFINISHED[trace.unfinished],
    trace.gaps.length > 0 && `Missing from the record: ${trace.gaps.join(', ')}.`,
    trace.historyIncomplete && 'Earlier turns have more steps than the rules could see.',
    verdict?.status === 'suspect' &&
      findings.length === 0 &&
      'No rule found a fault. Either its risk is past the threshold, or a hard rule could not run.',
    ...(trace.hints ?? []),
  ].filter((note) => typeof note === 'string');

  return (
    <div className="stack">
      {notes.length > 0 && (
        <div className="note" data-tone="inconclusive">
          <Info />
          <div>
            {notes.map((note) => (
              <p key={note}>{note}</p>
            ))}
          </div>
        </div>
      )}
      {trace.error && (
        <div className="note" data-tone="fail">
          <CircleX />
          <div>
            <b>The run ended with an error</b>
            <Value value={trace.error} />
          </div>
        </div>
      )}
      {findings.length > 0 && <Findings findings={findings} onStep={jump} />}
      <section className="panel" aria-label="Steps and spans">
        <header className="tabs">
          <button type="button" aria-pressed={!raw} onClick={() => setRaw(undefined)}>
            Timeline
          </button>
          <button type="button" aria-pressed={!!raw} onClick={() => setRaw({})}>
            Raw spans
          </button>
          <span className="muted small">{plural(trace.steps.length, 'step')}</span>
        </header>
        {raw ? (
          <Spans traceId={trace.id} spanId={raw.spanId} />
        ) : (
          <Timeline entry={entry} target={target} length={length} onSpan={(spanId) => setRaw({ spanId })} />
        )}
      </section>
    </div>
  );
}
