import type { Finding, Verdict } from '../trace/index.js';
import type { TraceFilter } from './filter.js';
import type { Store } from './open.js';
import { DECISIONS, waiting } from './review-queue.js';
import { raw, sql } from './sql.js';

/** Who was wrong: the agent, the rule or the product's contract. `fine` confirms a sampled pass. */
export type Decision = 'agent' | 'rule' | 'contract' | 'fine';

export interface Review {
  decision: Decision;
  category: string;
  note: string;
  /** Epoch milliseconds. */
  decidedAt: number;
}

export async function reviewsOf(store: Store, traceIds: readonly string[]): Promise<Map<string, Review>> {
  const rows = await store.api.rows<Review & { traceId: string }>(sql`
    SELECT trace_id AS traceId, decision, category, note, intDiv(decided_at, 1000) AS decidedAt
    FROM ${DECISIONS} WHERE trace_id IN ${traceIds}`);
  return new Map(rows.map(({ traceId, ...review }) => [traceId, review]));
}

/** Without a category, an `agent` decision takes the verdict's. */
export interface Ruling {
  decision: Decision;
  category?: string;
  note: string;
}

/** `receipt` names the decisions made at one go, for `withdrawDecisions`. */
export interface Decided {
  decided: number;
  receipt: number;
}

export interface Judged {
  verdict: Verdict;
  /** The key of each hard finding, in the verdict's order. */
  hardKeys: string[];
}

export async function verdictToDecide(store: Store, traceId: string): Promise<Judged | undefined> {
  const [row] = await store.api.rows<{ verdict: string; hardKeys: string[] }>(sql`
    SELECT verdict, hard_findings AS hardKeys FROM verdicts WHERE trace_id = ${traceId} ORDER BY graded_at DESC LIMIT 1`);
  return row?.verdict ? { verdict: JSON.parse(row.verdict), hardKeys: row.hardKeys } : undefined;
}

/** A finding that came after the reviewer looked is not `seen`: it earns its rule nothing, and if hard it reopens. */
export async function decideTrace(
  store: Store,
  { verdict, hardKeys }: Judged,
  { decision, category, note }: Ruling,
  isSeen: (finding: Finding) => boolean,
): Promise<Decided> {
  const receipt = store.clock.now();
  const hard = verdict.findings.filter(({ severity }) => severity === 'hard');
  await store.api.insertRows('decisions', [
    {
      trace_id: verdict.traceId,
      decided_at: receipt,
      decision,
      category: category || (decision === 'agent' && verdict.category) || '',
      note,
      seen_status: verdict.status,
      seen_rules: [...new Set(verdict.findings.filter(isSeen).map(({ rule }) => rule))],
      seen_hard_findings: hardKeys.filter((_, index) => isSeen(hard[index] as Finding)),
    },
  ]);
  return { decided: 1, receipt };
}

/** Decides a group of the queue as it stood at `asOf`: a trace graded since then keeps waiting. */
export async function decideGroup(
  store: Store,
  { group, asOf, filter }: { group: string; asOf: number; filter: TraceFilter },
  { decision, category, note }: Ruling,
): Promise<Decided> {
  const receipt = store.clock.now();
  const label = category || (decision === 'agent' ? raw('category') : '');
  await store.api.run(sql`
    INSERT INTO decisions (trace_id, decided_at, decision, category, note, seen_status, seen_rules, seen_hard_findings)
    SELECT trace_id, ${receipt}, ${decision}, ${label}, ${note}, toString(status), arrayDistinct(finding_rule), hard_findings
    FROM (${waiting(filter)}) WHERE group_id = ${group} AND graded_at <= ${asOf}`);
  return { decided: await countDecided(store, receipt), receipt };
}

/** Leaves these traces with no decision, except those that were decided again since. Returns their number. */
export async function withdrawDecisions(store: Store, receipt: number): Promise<number> {
  const withdrawal = store.clock.now();
  await store.api.run(sql`
    INSERT INTO decisions (trace_id, decided_at) SELECT trace_id, ${withdrawal} FROM ${DECISIONS} WHERE decided_at = ${receipt}`);
  return countDecided(store, withdrawal);
}

async function countDecided(store: Store, receipt: number): Promise<number> {
  const statement = sql`SELECT count() AS decided FROM decisions WHERE decided_at = ${receipt}`;
  return (await store.api.row<{ decided: number }>(statement)).decided;
}

/** How reviewers decided the traces that a rule had flagged when they looked. */
export interface RuleDecisions {
  agent: number;
  rule: number;
  contract: number;
}

export async function decisionsByRule(store: Store): Promise<Map<string, RuleDecisions>> {
  const rows = await store.api.rows<RuleDecisions & { id: string }>(sql`
    SELECT id, countIf(decision = 'agent') AS agent, countIf(decision = 'rule') AS rule,
      countIf(decision = 'contract') AS contract
    FROM ${DECISIONS} ARRAY JOIN seen_rules AS id GROUP BY id`);
  return new Map(rows.map(({ id, ...decisions }) => [id, decisions]));
}
