import { describeSpan, type Evidence, isRoot, type Span, withoutToolList } from '../trace/index.js';
import { VISIBLE_WITHIN_US } from './arrivals.js';
import { StoreError } from './connection.js';
import { digestOf } from './import.js';
import type { Store } from './open.js';
import { encodeRow, joinLines, uint32 } from './row.js';

export interface AppendOptions {
  /** Applied to each record's JSON text before anything of it is stored. */
  mask(text: string): string;
  /** Imported evidence is complete as it stands, and never alerts. */
  imported?: boolean;
}

const COLUMNS = [
  ['received', 'imported', 'trace_id', 'type', 'size'],
  ['is_root', 'service', 'conversation_id', 'start_us', 'digest'],
  ['span_id', 'parent_id', 'name', 'role', 'status', 'agent', 'tool', 'model'],
  ['input_tokens', 'output_tokens', 'duration_us', 'body'],
].flat();
const NOT_A_SPAN = ['', '', '', '', '', '', '', '', null, null, 0];

/** Stores a batch as one arrival. When it resolves, the batch is on disk and graders will find it. */
export async function appendEvidence(store: Store, batch: readonly Evidence[], options: AppendOptions): Promise<void> {
  if (batch.length === 0) return;
  const received = store.clock.now();
  const lines = batch.map((given) => {
    const text = JSON.stringify(given.type === 'trace' ? { ...given, entry: withoutToolList(given.entry) } : given);
    const body = options.mask(text);
    // A mask never moves a record to another trace.
    const row: unknown[] = [received, options.imported ?? false, given.traceId, typeOf(given), body.length];
    const evidence: Evidence = body === text ? given : JSON.parse(body);
    if (evidence.type === 'span') addSpanColumns(row, evidence);
    else if (evidence.type === 'trace' && given.type === 'trace') {
      const { service = '', conversationId = '', start } = evidence.entry.trace;
      row.push(true, service, conversationId, Math.round(start * 1000), digestOf(given.entry), ...NOT_A_SPAN);
    } else row.push(false, '', '', 0, '', ...NOT_A_SPAN);
    // The body goes in as a JSON object, which ClickHouse keeps as written: escaping it again would double the work.
    return `${encodeRow(row).slice(0, -1)},${body}]`;
  });
  await store.ingest.insert('evidence', COLUMNS, joinLines(lines));
  // So slow an insert may have landed behind a checkpoint. Unacknowledged, it is sent again under a new stamp.
  if (store.clock.now() - received > VISIBLE_WITHIN_US / 2) throw new StoreError({ type: 'INSERT_TOO_SLOW' });
}

/** An evaluation is filed as a score: it is about the run and no part of it, so it does not show that the run goes on. */
function typeOf(evidence: Evidence): Evidence['type'] {
  return evidence.type === 'log' && evidence.name?.startsWith('gen_ai.evaluation.') ? 'score' : evidence.type;
}

function addSpanColumns(row: unknown[], span: Span): void {
  const { role, status, agent, tool, model, conversationId, inputTokens, outputTokens } = describeSpan(span);
  const service = span.resource['service.name'];
  row.push(
    isRoot(span),
    typeof service === 'string' ? service : '',
    conversationId ?? '',
    Math.round(span.startUs),
    '',
  );
  row.push(span.spanId, span.parentId ?? '', span.name, role, status, agent ?? '', tool ?? '', model ?? '');
  row.push(uint32(inputTokens), uint32(outputTokens), Math.round(span.endUs - span.startUs));
}
