import { asText, type Finding, type Json, type Score, type Trace, type Verdict } from '../trace/index.js';
import type { Store } from './open.js';
import type { StoredTrace } from './read.js';
import { encodeRow, uint32 } from './row.js';
import { sql } from './sql.js';

/** Why a trace was graded. Only `live` verdicts alert. */
export type Cause = 'live' | 'import' | 'regrade';

/** One reading of a trace. It has no verdict when the trace has nothing to grade. */
export interface Reading {
  stored: StoredTrace;
  trace: Trace;
  verdict?: Verdict;
  /** Taken before the evidence was looked up, so that of two readings the later has seen at least as much. */
  gradedAt: number;
  /** When to grade it again though nothing arrives; 0 for never. */
  recheckAt: number;
  cause: Cause;
}

/** Text in `verdicts` serves lists, search and SQL; rules read the whole of it from `evidence`. */
const EXCERPT_LENGTH = 4000;

const excerpt = (text = ''): string => text.slice(0, EXCERPT_LENGTH);
const jsonExcerpt = (value: Json | undefined): string => excerpt(asText(value));

/** A score as `verdicts` holds it. A value that is no number or boolean is text. */
export interface StoredScore extends Score {
  name: string;
  value: string | number | boolean;
}

function storedScore([name, { value, label, comment }]: [string, Score]): StoredScore {
  const isFigure = typeof value === 'number' || typeof value === 'boolean';
  return { name, value: isFigure ? value : jsonExcerpt(value), label: excerpt(label), comment: excerpt(comment) };
}

/** Names a finding across readings. A step's index would not: late spans shift it. */
function findingKey({ rule, spanId }: Finding): string {
  return `${rule}@${spanId ?? ''}`;
}

const COLUMNS: Record<string, (reading: Reading) => unknown> = {
  trace_id: ({ stored }) => stored.traceId,
  graded_at: ({ gradedAt }) => gradedAt,
  received: ({ stored }) => stored.stamps[0],
  last_received: ({ stored }) => stored.stamps.at(-1),
  arrivals: ({ stored }) => stored.stamps,
  recheck_at: ({ recheckAt }) => recheckAt,
  cause: ({ cause }) => cause,
  spans: ({ stored }) => stored.spans,
  service: ({ trace }) => trace.service ?? '',
  agent: ({ trace }) => trace.agent ?? '',
  version: ({ trace }) => trace.version ?? '',
  conversation_id: ({ trace }) => trace.conversationId ?? '',
  start_ms: ({ trace }) => Math.floor(trace.start),
  duration_ms: ({ trace }) => trace.durationMs,
  input: ({ trace }) => excerpt(trace.input),
  output: ({ trace }) => excerpt(trace.output),
  input_tokens: ({ trace }) => uint32(trace.tokens?.input),
  output_tokens: ({ trace }) => uint32(trace.tokens?.output),
  gaps: ({ trace }) => trace.gaps,
  status: ({ verdict }) => verdict?.status ?? 'ungraded',
  risk: ({ verdict }) => verdict?.risk ?? 0,
  category: ({ verdict }) => verdict?.category ?? '',
  rules_hash: ({ verdict }) => verdict?.rulesHash ?? '',
  verdict: ({ verdict }) => verdict ?? '',
  finding_rule: ({ verdict }) => verdict?.findings.map((finding) => finding.rule) ?? [],
  finding_severity: ({ verdict }) => verdict?.findings.map((finding) => finding.severity) ?? [],
  hard_findings: ({ verdict }) => verdict?.findings.filter(({ severity }) => severity === 'hard').map(findingKey) ?? [],
  step_kind: ({ trace }) => trace.steps.map((step) => step.kind),
  step_tool: ({ trace }) => trace.steps.map((step) => step.tool ?? ''),
  step_status: ({ trace }) => trace.steps.map((step) => step.status ?? ''),
  step_duration_ms: ({ trace }) => trace.steps.map((step) => step.durationMs ?? null),
  step_round: ({ trace }) => trace.steps.map((step) => uint32(step.round)),
  step_span_id: ({ trace }) => trace.steps.map((step) => step.spanId ?? ''),
  step_text: ({ trace }) => trace.steps.map((step) => excerpt(step.text)),
  step_args: ({ trace }) => trace.steps.map((step) => jsonExcerpt(step.args)),
  step_result: ({ trace }) => trace.steps.map((step) => jsonExcerpt(step.result)),
  step_error: ({ trace }) => trace.steps.map((step) => excerpt(step.error)),
  environment: ({ trace }) => trace.environment ?? '',
  user: ({ trace }) => trace.user ?? '',
  error: ({ trace }) => excerpt(trace.error),
  cost: ({ trace }) => trace.cost ?? null,
  model_names: ({ trace }) => [...new Set(trace.models.map(({ model }) => model))],
  models: ({ trace }) => trace.models,
  scores: ({ trace }) => Object.entries(trace.scores).map(storedScore),
  step_agent: ({ trace }) => trace.steps.map((step) => step.agent ?? ''),
  step_effect: ({ trace }) => trace.steps.map((step) => step.effect ?? ''),
  step_approved: ({ trace }) => trace.steps.map((step) => step.approval?.approved ?? null),
  step_decided_by: ({ trace }) => trace.steps.map((step) => step.approval?.by ?? ''),
};
const VALUES = Object.values(COLUMNS);

/** One line for `writeVerdicts`. It needs no database, so workers do it. */
export function encodeReading(reading: Reading): string {
  return encodeRow(VALUES.map((value) => value(reading)));
}

export function writeVerdicts(store: Store, lines: Uint8Array): Promise<void> {
  return store.grading.insert('verdicts', Object.keys(COLUMNS), lines);
}

/** The latest verdict of each trace that has one, with the arrivals that it read. */
export async function verdictsOf(
  store: Store,
  traceIds: readonly string[],
): Promise<Map<string, { verdict: Verdict; stamps: number[] }>> {
  const rows = await store.api.rows<{ trace_id: string; verdict: string; arrivals: number[] }>(sql`
    SELECT trace_id, verdict, arrivals FROM verdicts WHERE trace_id IN ${traceIds}
    ORDER BY graded_at DESC LIMIT 1 BY trace_id`);
  const graded = rows.filter((row) => row.verdict);
  return new Map(graded.map((row) => [row.trace_id, { verdict: JSON.parse(row.verdict), stamps: row.arrivals }]));
}

/** The traces that wait to be graded again, with no root yet. */
export function awaitedRechecks(store: Store): Promise<{ traceId: string; at: number }[]> {
  return store.grading.rows(sql`SELECT trace_id AS traceId, recheck_at AS at FROM verdicts FINAL WHERE recheck_at > 0`);
}
