import { describeSpan, type Evidence, isRoot, type Span } from '../trace/index.js';
import { type ArrivalRow, VISIBLE_WITHIN_US, writeArrivals } from './arrivals.js';
import { StoreError } from './connection.js';
import { digestOf } from './import.js';
import { conversationKey } from './locate.js';
import type { Store } from './open.js';
import { encodeRow, uint32 } from './row.js';

export interface AppendOptions {
  /** Applied to each record's JSON text before anything of it is stored. */
  mask(text: string): string;
  /** Imported evidence is complete as it stands, and never alerts. */
  imported?: boolean;
}

const COLUMNS = [
  'received',
  'imported',
  'trace_id',
  'type',
  'digest',
  'span_id',
  'parent_id',
  'name',
  'service',
  'role',
  'status',
  'agent',
  'tool',
  'model',
  'conversation_id',
  'input_tokens',
  'output_tokens',
  'start_us',
  'duration_us',
  'body',
];
const NOT_A_SPAN = ['', '', '', '', '', '', '', '', '', '', null, null, 0, 0];

/** Stores a batch as one arrival. When it resolves, the batch is on disk and graders will find it. */
export async function appendEvidence(store: Store, batch: readonly Evidence[], options: AppendOptions): Promise<void> {
  if (batch.length === 0) return;
  const received = store.clock.now();
  const arrivals = new Map<string, ArrivalRow>();
  const lines = batch.map((given) => {
    const text = JSON.stringify(given.type === 'trace' ? withoutToolList(given) : given);
    const body = options.mask(text);
    const evidence: Evidence = body === text ? given : JSON.parse(body);
    // A mask never moves a record to another trace.
    const { traceId } = given;
    let arrival = arrivals.get(traceId);
    if (!arrival) {
      arrival = { trace_id: traceId, received, conversation: '', start_ms: 0, has_root: false, bytes: 0 };
      arrivals.set(traceId, arrival);
    }
    arrival.bytes += body.length;
    if (evidence.type === 'trace') {
      const { service, conversationId, start } = evidence.entry.trace;
      arrival.has_root = true;
      noteTurn(arrival, service, conversationId, start);
    }
    const digest = given.type === 'trace' ? digestOf(given) : '';
    const hot = evidence.type === 'span' ? hotColumns(evidence, arrival) : NOT_A_SPAN;
    // The body goes in as a JSON object, which ClickHouse keeps as written: escaping it again would double the work.
    return `${encodeRow([received, options.imported ?? false, traceId, evidence.type, digest, ...hot]).slice(0, -1)},${body}]`;
  });
  await writeArrivals(store, [...arrivals.values()]);
  await store.ingest.insert('evidence', COLUMNS, Buffer.from(lines.join('\n')));
  // So slow an insert may have landed behind a checkpoint. Unacknowledged, it is sent again under a new stamp.
  if (store.clock.now() - received > VISIBLE_WITHIN_US / 2) throw new StoreError({ type: 'INSERT_TOO_SLOW' });
}

function hotColumns(span: Span, arrival: ArrivalRow): unknown[] {
  const facts = describeSpan(span);
  const name = span.resource['service.name'];
  const service = typeof name === 'string' ? name : undefined;
  arrival.has_root ||= isRoot(span);
  noteTurn(arrival, service, facts.conversationId, span.startUs / 1000);
  return [
    span.spanId,
    span.parentId ?? '',
    span.name,
    service ?? '',
    facts.role,
    facts.status,
    facts.agent ?? '',
    facts.tool ?? '',
    facts.model ?? '',
    facts.conversationId ?? '',
    uint32(facts.inputTokens),
    uint32(facts.outputTokens),
    Math.round(span.startUs),
    Math.round(span.endUs - span.startUs),
  ];
}

// The earliest span that names a conversation places the trace in it.
function noteTurn(arrival: ArrivalRow, service: string | undefined, id: string | undefined, startMs: number): void {
  if (!id || (arrival.conversation && arrival.start_ms <= startMs)) return;
  arrival.conversation = conversationKey(service, id);
  arrival.start_ms = Math.floor(startMs);
}

// `tools` repeats `steps`; reading puts it back.
function withoutToolList(ready: Extract<Evidence, { type: 'trace' }>): Evidence {
  return { ...ready, entry: { ...ready.entry, trace: { ...ready.entry.trace, tools: [] } } };
}
