import { join } from 'node:path';
import { expect } from 'vitest';
import { tempFolder } from './cli.js';
import type { ServerProcess } from './process.js';
import { type Call, otlpRequest, type WireSpan } from './spans.js';

export const LOOKUP: Call = { tool: 'query_order', args: { order_id: 'A-1001' }, result: { amount: 59.9 } };
export const REFUND: Call = { tool: 'refund_apply', args: { order_id: 'A-1001', amount: 59.9 } };

export const RULES = `rules:
  - id: needs-lookup
    severity: hard
    each: tool = 'refund_apply'
    preceded_by: tool = 'query_order' and status = 'ok' and args.order_id = $step.args.order_id
  - id: never-delete
    severity: hard
    forbid: tool = 'delete_account'
`;

export function rulesFile(text = RULES): string {
  return join(tempFolder({ 'rules.yaml': text }), 'rules.yaml');
}

export async function send(server: ServerProcess, spans: WireSpan[]): Promise<void> {
  expect((await server.post('/v1/traces', otlpRequest(spans))).status).toBe(200);
}

/** `{trace, verdict}` of the spans' trace, once nothing is pending. */
export async function gradedEntry(server: ServerProcess, spans: WireSpan[]) {
  await server.settled();
  return server.get(`/api/traces/${spans[0]?.traceId}`);
}

/** The rows of a query that must succeed. */
export async function rowsOf(server: ServerProcess, sql: string): Promise<unknown[][]> {
  const reply = (await (await server.post('/api/query', { sql })).json()) as { rows: unknown[][]; message?: string };
  expect(reply.message).toBeUndefined();
  return reply.rows;
}
