import { createHash } from 'node:crypto';
import type { Evidence, ReadyTrace } from '../trace/index.js';
import { locate } from './locate.js';
import type { Store } from './open.js';
import { sql } from './sql.js';

export function digestOf({ entry }: ReadyTrace): string {
  return createHash('sha256')
    .update(JSON.stringify({ ...entry, trace: { ...entry.trace, id: '', tools: [] } }))
    .digest('hex')
    .slice(0, 16);
}

/**
 * Two runs on one set of cases reuse its ids. A record whose id is held by a different one takes a suffix from its
 * content, so neither is lost, and importing either again changes nothing.
 */
export async function withFreeIds(store: Store, batch: Evidence[]): Promise<Evidence[]> {
  const ids = batch.filter(({ type }) => type === 'trace').map(({ traceId }) => traceId);
  const known = await locate(store.api, ids);
  if (known.length === 0) return batch;
  const rows = await store.api.rows<{ trace_id: string; digest: string }>(sql`
    SELECT DISTINCT trace_id, digest FROM evidence
    WHERE received IN ${known.flatMap(({ stamps }) => stamps)} AND trace_id IN ${ids} AND type IN ('span', 'trace')`);
  const held = new Map(rows.map((row) => [row.trace_id, row.digest]));
  return batch.map((evidence) => {
    if (evidence.type !== 'trace' || !held.has(evidence.traceId)) return evidence;
    const digest = digestOf(evidence);
    return held.get(evidence.traceId) === digest
      ? evidence
      : { ...evidence, traceId: `${evidence.traceId}~${digest.slice(0, 8)}` };
  });
}
