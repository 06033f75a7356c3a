import { readCheckpoint } from './checkpoint.js';
import { Connection } from './connection.js';
import type { Store } from './open.js';
import { raw, type Sql, sql } from './sql.js';
import { writeState } from './state.js';

/** What a channel remembers besides its findings. Times here are the store's, in microseconds. */
export interface ChannelState {
  /** When alerts were turned on; absent while they are off. */
  since?: number;
  /** Verdicts were last searched for unrecorded findings then. */
  swept: number;
  /** The last message that the receiver took. A message is named by the time that it was made. */
  delivered: number;
  /** When the failure rate was last seen at or above its threshold. */
  rateHighAt: number;
  unsentRate?: FailureRate & { message: number; threshold: number; windowSeconds: number };
}

export interface FailureRate {
  failed: number;
  total: number;
  /** The latest few that failed. */
  traceIds: string[];
}

/** What decides when a waiting finding is due. */
export interface Timing {
  now: number;
  idle: number;
  /** No trace counts as quiet over time when nothing could arrive. */
  listeningSince: number;
  /** Rules whose findings no later span can clear. */
  finalRules: string[];
}

/** Of the waiting findings that are due: how many were cleared, how many stand, and when those fell due. */
export interface Due {
  cleared: number;
  standing: number;
  first: number;
  last: number;
}

export interface FindingGroup {
  message: number;
  total: number;
  rules: { rule: string; traces: number }[];
  /** The first few. */
  traces: { traceId: string; rules: string[] }[];
}

const LISTED = 10;
// A large literal is unsigned, and has no type in common with a stamp.
const stamp = (time: number): Sql => sql`toInt64(${time})`;
const NEVER = stamp(Number.MAX_SAFE_INTEGER);
const NEW_CHANNEL: ChannelState = { swept: 0, delivered: 0, rateHighAt: 0 };
const INSERT = raw('INSERT INTO alerts (channel, trace_id, rule, stage, found_at, message, revision)');
const HARD_RULES = raw(
  "arrayDistinct(arrayFilter((id, severity) -> severity = 'hard', finding_rule, finding_severity))",
);

/**
 * Which hard findings one receiver has been told of. A finding is named by its trace and rule, since late spans can
 * move it to another step or span. It is `waiting`, then `cleared` (it may come back) or `closed` (for good).
 */
export class AlertLedger {
  readonly channel: number;
  readonly #store: Store;
  readonly #connection: Connection;

  constructor(store: Store, channel: number) {
    this.channel = channel;
    this.#store = store;
    this.#connection = new Connection(store.driver, 1);
  }

  async readState(): Promise<ChannelState> {
    const [row] = await this.#connection.rows<{ value: string }>(sql`
      SELECT value FROM state FINAL WHERE name = ${`alerts/${this.channel}`}`);
    return row ? JSON.parse(row.value) : NEW_CHANNEL;
  }

  writeState(state: ChannelState): Promise<void> {
    return writeState(this.#store, `alerts/${this.channel}`, JSON.stringify(state));
  }

  /** Closes the findings that there are already, so that not even a resend of their traces alerts. */
  closeHistory(before: number): Promise<void> {
    return this.#connection.run(sql`
      ${INSERT} SELECT ${this.channel}, trace_id, rule, 'closed', 0, 0, ${NEVER}
      FROM verdicts FINAL ARRAY JOIN ${HARD_RULES} AS rule
      WHERE status = 'fail' AND last_received < ${before}
        AND (trace_id, rule) NOT IN (SELECT trace_id, rule FROM alerts WHERE channel = ${this.channel})`);
  }

  /** Notes the new findings of live verdicts. Replaced verdicts count too: a regrade may have been quicker. */
  record(since: number, which: { traceIds: string[] } | { gradedAfter: number }): Promise<void> {
    const chosen = 'traceIds' in which ? sql`trace_id IN ${which.traceIds}` : sql`graded_at > ${which.gradedAfter}`;
    const live = sql`${chosen} AND status = 'fail' AND cause = 'live' AND last_received >= ${since}`;
    return this.#connection.run(sql`
      ${INSERT} SELECT ${this.channel}, trace_id, rule, 'waiting', max(graded_at), 0, max(graded_at)
      FROM verdicts ARRAY JOIN ${HARD_RULES} AS rule
      WHERE ${live} AND ${notImported(sql`received IN (SELECT last_received FROM verdicts WHERE ${live})`)}
        AND (trace_id, rule) NOT IN (
          SELECT trace_id, rule FROM alerts FINAL
          WHERE channel = ${this.channel} AND trace_id IN (SELECT trace_id FROM verdicts WHERE ${live})
            AND stage != 'cleared')
      GROUP BY trace_id, rule`);
  }

  async countWaiting(): Promise<number> {
    return (await this.#connection.row<{ n: number }>(sql`SELECT count() AS n FROM (${this.#waiting()})`)).n;
  }

  async readDue(timing: Timing): Promise<Due> {
    return this.#connection.row(sql`
      SELECT countIf(NOT stands) AS cleared, countIf(stands) AS standing, minIf(due, stands) AS first,
        maxIf(due, stands) AS last
      FROM (${await this.#due(timing)})`);
  }

  /** Closes the due findings that stand, as part of `message` (0 for none), and clears the others. */
  async settle(timing: Timing, message: number): Promise<void> {
    await this.#connection.run(sql`
      ${INSERT} SELECT ${this.channel}, id, rule_id, if(stands, 'closed', 'cleared'), found, if(stands, ${message}, 0),
        if(stands, ${NEVER}, seen)
      FROM (${await this.#due(timing)})`);
  }

  async messageAfter(delivered: number): Promise<FindingGroup | undefined> {
    const { message } = await this.#connection.row<{ message: number }>(sql`
      SELECT min(a.message) AS message FROM alerts AS a WHERE channel = ${this.channel} AND a.message > ${delivered}`);
    if (message === 0) return undefined;
    const from = sql`FROM alerts WHERE channel = ${this.channel} AND message = ${message}`;
    const { total } = await this.#connection.row<{ total: number }>(sql`SELECT uniqExact(trace_id) AS total ${from}`);
    const rules = await this.#connection.rows<FindingGroup['rules'][number]>(sql`
      SELECT rule, uniqExact(trace_id) AS traces ${from} GROUP BY rule ORDER BY traces DESC, rule LIMIT ${LISTED}`);
    const traces = await this.#connection.rows<FindingGroup['traces'][number]>(sql`
      SELECT trace_id AS traceId, arraySort(groupUniqArray(rule)) AS rules ${from}
      GROUP BY trace_id ORDER BY min(found_at), trace_id LIMIT ${LISTED}`);
    return { message, total, rules, traces };
  }

  /** Of the live traces that last arrived in `[from, to)`. A failure counts only if live grading found it. */
  readRate(since: number, from: number, to: number): Promise<FailureRate> {
    const failed = sql`status = 'fail' AND trace_id IN (
      SELECT trace_id FROM alerts WHERE channel = ${this.channel} AND found_at >= ${from})`;
    return this.#connection.row(sql`
      SELECT countIf(is_failed) AS failed, count() AS total,
        arrayMap(pair -> pair.2, groupArraySortedIf(${LISTED})((-last_received, trace_id), is_failed)) AS traceIds
      FROM (
        SELECT trace_id, last_received, ${failed} AS is_failed FROM verdicts FINAL
        WHERE last_received >= ${from} AND last_received < ${to} AND received >= ${since} AND status != 'ungraded'
          AND category != 'tool_outage' AND cause != 'import' AND ${notImported(sql`received >= ${from}`)})`);
  }

  // The inner list lets FINAL read only a few granules of a long ledger.
  #waiting(): Sql {
    const isWaiting = sql`channel = ${this.channel} AND stage = 'waiting'`;
    return sql`
      SELECT trace_id, rule, found_at FROM alerts FINAL
      WHERE ${isWaiting} AND trace_id IN (SELECT trace_id FROM alerts WHERE ${isWaiting})`;
  }

  // While steps are missing the engine draws no conclusion from absence, so what it finds then is certain, unless it
  // rests on a call that has not ended. Any other finding waits for a verdict that has read all of a quiet trace.
  async #due({ now, idle, listeningSince, finalRules }: Timing): Promise<Sql> {
    const ofWaiting = sql`trace_id IN (SELECT trace_id FROM (${this.#waiting()}))`;
    return sql`
      SELECT w.trace_id AS id, w.rule AS rule_id, w.found_at AS found, greatest(w.found_at, v.graded_at) AS seen,
        has(v.hard_rules, w.rule) AS stands,
        multiIf(
          stands AND (v.is_certain OR has(${finalRules}, w.rule)), w.found_at,
          e.newest > v.last_received OR v.recheck_at BETWEEN 1 AND ${now}, ${NEVER},
          greatest(greatest(v.last_received, ${stamp(listeningSince)}) + ${idle}, w.found_at)) AS due
      FROM (${this.#waiting()}) AS w
      LEFT JOIN (
        SELECT trace_id, graded_at, last_received, recheck_at, ${HARD_RULES} AS hard_rules,
          has(gaps, 'steps') AND NOT hasAny(step_status, ['unknown', 'waiting']) AS is_certain
        FROM verdicts WHERE ${ofWaiting} ORDER BY graded_at DESC LIMIT 1 BY trace_id) AS v ON v.trace_id = w.trace_id
      LEFT JOIN (
        SELECT trace_id, max(received) AS newest FROM evidence
        WHERE received > ${await readCheckpoint(this.#store)} AND ${ofWaiting} GROUP BY trace_id) AS e
        ON e.trace_id = w.trace_id
      WHERE due <= ${now}`;
  }
}

// `cause` alone cannot tell: it is `live` after an import on top of live spans, and `regrade` after any regrade.
function notImported(arrivals: Sql): Sql {
  return sql`last_received NOT IN (SELECT DISTINCT received FROM evidence WHERE ${arrivals} AND imported)`;
}

/** Turns off the channels from `first` on, so that what happens meanwhile is history when they come back. */
export async function turnOffChannels(store: Store, first: number): Promise<void> {
  const rows = await store.api.rows<{ name: string; value: string }>(sql`
    SELECT name, value FROM state FINAL
    WHERE startsWith(name, 'alerts/') AND toUInt32OrZero(substring(name, 8)) >= ${first} AND JSONHas(value, 'since')`);
  for (const { name, value } of rows) {
    await writeState(store, name, JSON.stringify({ ...JSON.parse(value), since: undefined }));
  }
}
