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
  imported: boolean;
  bodies: Body[];
  /** The copy that stands in for records whose bodies were emptied, and how many spans were. */
  shrunk?: { body: Buffer; emptiedSpans: number };
}

const TAB = 9;

interface Body {
  received: number;
  json: Buffer;
}

interface Rows {
  stamps: Set<number>;
  /** For each span, whether any of its rows has a body. */
  spans: Map<string, boolean>;
  imported: boolean;
  bodies: Body[];
  shrunk?: Buffer;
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
    const [id = '', received, imported, type, spanId] = bytes.toString('utf8', start, bodyAt).split('\t');
    const body = bodyAt < end ? bytes.subarray(bodyAt, end) : undefined;
    let trace = traces.get(id);
    if (!trace) {
      trace = { stamps: new Set(), spans: new Map(), imported: true, bodies: [] };
      traces.set(id, trace);
    }
    trace.stamps.add(Number(received));
    trace.imported &&= imported === '1';
    if (spanId) trace.spans.set(spanId, body !== undefined || trace.spans.get(spanId) === true);
    if (type === 'shrunk') trace.shrunk = body;
    else if (body) trace.bodies.push({ received: Number(received), json: body });
  }
  return [...traces].map(([id, { stamps, spans, imported, bodies, shrunk }]) => ({
    traceId: JSON.parse(id),
    stamps: [...stamps].sort((a, b) => a - b),
    spans: spans.size,
    imported,
    bodies,
    shrunk: shrunk ? { body: shrunk, emptiedSpans: [...spans.values()].filter((kept) => !kept).length } : undefined,
  }));
}

export function parseEvidence({ traceId, bodies, shrunk }: StoredTrace): Evidence[] {
  const evidence = bodies.map(({ json }) => parseBody(json, traceId));
  dateOutcomes(evidence, bodies);
  if (!shrunk) return evidence;
  const outcomes = evidence.filter(({ type }) => type === 'outcome');
  const hasOriginals = outcomes.length < evidence.length;
  // The originals are not emptied yet, or have all been sent again.
  if (hasOriginals && shrunk.emptiedSpans === 0) return evidence;
  const copy = parseBody(shrunk.body, traceId) as ReadyTrace;
  const { trace } = copy.entry;
  // Spans that came after the copy was made cannot be merged into it.
  if (hasOriginals && !trace.gaps.includes('steps')) trace.gaps.push('steps');
  return [copy, ...outcomes];
}

/** An outcome is later than every span that was stored before it, however far ahead the agent's clock runs. */
function dateOutcomes(evidence: Evidence[], bodies: Body[]): void {
  if (!evidence.some(({ type }) => type === 'outcome')) return;
  const byArrival = evidence
    .map((record, index) => ({ record, received: bodies[index]?.received ?? 0 }))
    .sort((a, b) => a.received - b.received);
  let latest = 0;
  for (const { record } of byArrival) {
    if (record.type === 'span') latest = Math.max(latest, record.startUs);
    if (record.type !== 'outcome') continue;
    record.timeUs = Math.max(record.timeUs, latest + 1);
    latest = record.timeUs;
  }
}

function parseBody(body: Buffer, traceId: string): Evidence {
  const evidence: Evidence = JSON.parse(body.toString());
  evidence.traceId = traceId;
  if (evidence.type === 'trace') {
    const { trace } = evidence.entry;
    trace.id = traceId;
    trace.tools = toolCalls(trace.steps);
  }
  return evidence;
}
