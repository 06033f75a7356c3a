import { type Evidence, type ReadyTrace, toolCalls } from '../trace/index.js';
import type { Connection } from './connection.js';
import type { Location } from './locate.js';
import { sql } from './sql.js';

/** One trace's rows, with the bodies still bytes so that each trace can be parsed, or fail, by itself. */
export interface StoredTrace {
  traceId: string;
  stamps: number[];
  /** Distinct spans. */
  spans: number;
  /** The last arrival of a record of the run itself, which an outcome or a score is not; 0 with none. */
  lastActive: number;
  /** Every record of the run itself was imported. */
  imported: boolean;
  bodies: Body[];
  /** The copy that stands in for records whose bodies were emptied, and how many spans were. */
  shrunk?: { body: Body; emptiedSpans: number };
}

const TAB = 9;

interface Body {
  received: number;
  /** The row's `type`. */
  type: string;
  json: Buffer;
}

interface Rows {
  stamps: Set<number>;
  /** For each span, whether any of its rows has a body. */
  spans: Map<string, boolean>;
  lastActive: number;
  imported: boolean;
  bodies: Body[];
  shrunk?: Body;
}

/** The rows of these traces, as bytes that a worker takes apart with `splitEvidence`. `leaveOut` rows have no body. */
export async function readEvidenceRows(
  connection: Connection,
  traces: readonly Location[],
  leaveOut: readonly string[] = [],
): Promise<Uint8Array> {
  if (traces.length === 0) return new Uint8Array();
  const body = leaveOut.length > 0 ? sql`if(trace_id IN ${leaveOut}, '', body)` : sql`body`;
  const statement = sql`
    SELECT toJSONString(trace_id), received, toUInt8(imported), type, span_id, ${body} FROM evidence
    WHERE received IN ${[...new Set(traces.flatMap((trace) => trace.stamps))]}
      AND trace_id IN ${traces.map((trace) => trace.traceId)}`;
  // JSON text holds no raw tab or line break, so nothing needs escaping.
  return connection.bytes(statement, 'TabSeparatedRaw');
}

export function splitEvidence(rows: Uint8Array): StoredTrace[] {
  const bytes = Buffer.from(rows.buffer, rows.byteOffset, rows.byteLength);
  const traces = new Map<string, Rows>();
  for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
    let bodyAt = start;
    for (let tabs = 0; tabs < 5; bodyAt++) if (bytes[bodyAt] === TAB) tabs++;
    const [id = '', stamp, imported, type = '', spanId] = bytes.toString('utf8', start, bodyAt).split('\t');
    const received = Number(stamp);
    const body = bodyAt < end ? { received, type, json: bytes.subarray(bodyAt, end) } : undefined;
    let trace = traces.get(id);
    if (!trace) {
      trace = { stamps: new Set(), spans: new Map(), lastActive: 0, imported: true, bodies: [] };
      traces.set(id, trace);
    }
    trace.stamps.add(received);
    if (isOfTheRun(type)) {
      trace.lastActive = Math.max(trace.lastActive, received);
      trace.imported &&= imported === '1';
    }
    if (spanId) trace.spans.set(spanId, body !== undefined || trace.spans.get(spanId) === true);
    if (body && type !== 'shrunk') trace.bodies.push(body);
    else if (body && received >= (trace.shrunk?.received ?? 0)) trace.shrunk = body;
  }
  return [...traces].map(([id, { stamps, spans, lastActive, imported, bodies, shrunk }]) => ({
    traceId: JSON.parse(id),
    stamps: [...stamps].sort((a, b) => a - b),
    spans: spans.size,
    lastActive,
    imported: imported && lastActive > 0,
    bodies,
    shrunk: shrunk && { body: shrunk, emptiedSpans: [...spans.values()].filter((kept) => !kept).length },
  }));
}

/** Outcomes and scores are said about a run, at any time after it. */
function isOfTheRun(type: string): boolean {
  return type === 'span' || type === 'log' || type === 'trace';
}

export function parseEvidence({ traceId, bodies, shrunk }: StoredTrace): Evidence[] {
  const hasOriginals = bodies.some(({ type }) => isOfTheRun(type));
  // The originals are not emptied yet, or have all been sent again.
  if (!shrunk || (hasOriginals && shrunk.emptiedSpans === 0)) return parseBodies(bodies, traceId);
  const copy = parseBody(shrunk.body.json, traceId) as ReadyTrace;
  const { trace } = copy.entry;
  // Spans that came after the copy was made cannot be merged into it. Only their scores are read.
  if (hasOriginals && !trace.gaps.includes('steps')) trace.gaps.push('steps');
  const later = bodies.filter(({ type, received }) => type !== 'trace' && received > shrunk.body.received);
  return [copy, ...parseBodies(later, traceId)];
}

function parseBodies(given: Body[], traceId: string): Evidence[] {
  // Of the readings of one imported record, the latest is by the newest reader.
  const newest = given.reduce((most, { type, received }) => (type === 'trace' ? Math.max(most, received) : most), 0);
  const bodies = newest > 0 ? given.filter(({ type, received }) => type !== 'trace' || received === newest) : given;
  const evidence = bodies.map(({ json }) => parseBody(json, traceId));
  datePosts(evidence, bodies);
  return evidence;
}

/** A posted outcome or score is later than all that was stored before it, however far ahead the sender's clock runs. */
function datePosts(evidence: Evidence[], bodies: Body[]): void {
  if (!evidence.some(({ type }) => type === 'outcome' || type === 'score')) return;
  const byArrival = evidence
    .map((record, index) => ({ record, received: bodies[index]?.received ?? 0 }))
    .sort((a, b) => a.received - b.received);
  const latest = { outcome: 0, score: 0 };
  for (const { record } of byArrival) {
    if (record.type === 'span') {
      latest.outcome = Math.max(latest.outcome, record.startUs);
      for (const { timeUs } of record.events ?? []) latest.score = Math.max(latest.score, timeUs);
    } else if (record.type === 'log') latest.score = Math.max(latest.score, record.timeUs);
    else if (record.type !== 'trace') {
      record.timeUs = Math.max(record.timeUs, latest[record.type] + 1);
      latest[record.type] = record.timeUs;
    }
  }
}

function parseBody(body: Buffer, traceId: string): Evidence {
  const evidence: Evidence = JSON.parse(body.toString());
  evidence.traceId = traceId;
  if (evidence.type === 'trace') {
    const { trace } = evidence.entry;
    trace.id = traceId;
    trace.tools = toolCalls(trace.steps);
    // Version 0.1 wrote neither.
    trace.models ??= [];
    trace.scores ??= {};
  }
  return evidence;
}
