import type { VerdictStatus } from '../../trace/index.js';
import type { Rate } from '../statistics.js';

export interface BacktestExample {
  traceId: string;
  step?: number;
  message: string;
  label?: 'pass' | 'fail';
}

/** A rate is absent when no labelled trace counts towards it. */
export interface Accuracy {
  /** Of the traces labelled pass, those flagged. */
  falseAlarms?: Rate;
  /** Of the traces labelled fail, those not flagged. */
  misses?: Rate;
  /** Of the labelled traces that were flagged, those labelled fail. */
  precision?: Rate;
}

/** Counts are of traces. */
export interface RuleBacktest extends Accuracy {
  id: string;
  severity: 'hard' | 'soft';
  applied: number;
  flagged: number;
  skipped: number;
  threw: number;
  examples: BacktestExample[];
  /** Why it first skipped or threw. */
  skipExample?: BacktestExample;
}

export interface Change {
  count: number;
  examples: BacktestExample[];
}

export interface Changes {
  newlyFlagged: Change;
  cleared: Change;
}

export interface BacktestReport {
  rulesHash: string;
  traces: number;
  /** Traces with no model, tool or agent span, which no other figure includes. */
  ungradable: number;
  statuses: Record<VerdictStatus, number>;
  rules: RuleBacktest[];
  /** Against the baseline: by verdict, and for each rule whose findings differ. */
  changes?: Changes & { rules: (Changes & { id: string })[] };
  /** Present when some trace has a label. `hardFalseAlarms` counts passing traces that were failed outright. */
  labels?: Accuracy & { pass: number; fail: number; hardFalseAlarms?: Rate; auc?: number; missed: string[] };
  advice: { rule?: string; message: string }[];
}
