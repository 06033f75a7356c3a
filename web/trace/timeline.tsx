import { ChevronsUpDown } from 'lucide-react';
import { type ReactNode, useCallback, useMemo, useState } from 'react';
import type { Step, StoredEntry } from '../api/types.js';
import { plural } from '../ui/format.js';
import { LongList } from '../ui/long-list.js';
import { foldSteps, keySteps, type Row } from './rows.js';
import { StepRow } from './step.js';
import { Value } from './value.js';

/** `brief` folds the steps that are far from any finding. Earlier turns are folded in both. */
export type Length = 'whole' | 'brief';

const FOLD_OVER = 12;

interface Props {
  entry: StoredEntry;
  target: { step?: number };
  length: Length;
  onSpan(spanId: string): void;
}

export function Timeline({ entry, target, length, onSpan }: Props): ReactNode {
  const { trace, verdict } = entry;
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set());
  const findings = useMemo(() => Map.groupBy(verdict?.findings ?? [], ({ step }) => step), [verdict]);
  const longestMs = useMemo(() => trace.steps.reduce((most, step) => Math.max(most, step.durationMs ?? 0), 0), [trace]);
  const rounds = useMemo(() => Map.groupBy(trace.tools, ({ round }) => round), [trace]);
  const rows = useMemo(() => {
    const folds = length === 'brief' && trace.steps.length > FOLD_OVER && findings.size > 0 && !findings.has(undefined);
    const key = keySteps(entry);
    const isShown = ({ index }: Step): boolean => unfolded.has(index) || (folds ? key.has(index) : index >= 0);
    return foldSteps([...(trace.history ?? []), ...trace.steps], isShown);
  }, [entry, trace, findings, length, unfolded]);
  const keyOf = useCallback(
    (index: number) => {
      const row = rows[index] as Row;
      return 'step' in row ? row.step.index : `from ${row.hidden[0]?.index}`;
    },
    [rows],
  );
  const targetRow = rows.findIndex((row) => 'step' in row && row.step.index === target.step);

  const render = (row: Row): ReactNode => {
    if ('hidden' in row) {
      const indexes = row.hidden.map(({ index }) => index);
      return (
        <button type="button" className="fold" onClick={() => setUnfolded(new Set([...unfolded, ...indexes]))}>
          <ChevronsUpDown /> Show {plural(indexes.length, 'step')} {(indexes[0] as number) < 0 && 'of earlier turns'}
        </button>
      );
    }
    const { step } = row;
    return (
      <StepRow
        step={step}
        leadAgent={trace.agent}
        findings={findings.get(step.index)}
        isTarget={step.index === target.step}
        isParallel={step.round !== undefined && (rounds.get(step.round)?.length ?? 0) > 1}
        longestMs={longestMs}
        onSpan={onSpan}
      />
    );
  };
  return (
    <>
      {trace.system && (
        <details className="aside-step">
          <summary>System prompt</summary>
          <Value value={trace.system} prose />
        </details>
      )}
      {rows.length === 0 && <p className="blank">No steps were recorded.</p>}
      <LongList
        label="Timeline"
        count={rows.length}
        rowHeight={84}
        keyOf={keyOf}
        scrollTo={{ index: targetRow, cause: target }}
      >
        {(index) => render(rows[index] as Row)}
      </LongList>
      {trace.outcome !== undefined && (
        <details className="aside-step" open>
          <summary>Outcome, from an independent check</summary>
          <Value value={trace.outcome} />
        </details>
      )}
    </>
  );
}
