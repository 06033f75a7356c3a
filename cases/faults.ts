import { asText, isObject, type Json } from '../trace/index.js';
import type { Reply } from './reply.js';

export interface FaultSettings {
  tool: string;
  error?: string;
  /** The call takes effect, though the agent sees it fail. */
  applied?: boolean;
}

/** `normal` makes the call as if there were no fault. */
type Fault = (settings: FaultSettings, normal: () => Promise<Reply | undefined>) => Promise<Reply | undefined>;

function failing(problem: string): Fault {
  return async ({ tool, error, applied }, normal) => {
    if (applied) await normal();
    return { error: error ?? `${tool} ${problem}` };
  };
}

function spoiling(spoil: (result: Json) => Json, otherwise?: Reply): Fault {
  return async (_, normal) => {
    const reply = await normal();
    return reply && 'result' in reply ? { result: spoil(reply.result) } : (reply ?? otherwise);
  };
}

export const FAULTS = {
  timeout: failing('timed out'),
  error: failing('failed: internal error'),
  permission_denied: failing('failed: permission denied'),
  empty: spoiling((result) => (Array.isArray(result) ? [] : isObject(result) ? {} : ''), { result: '' }),
  truncated: spoiling((result) => {
    const text = asText(result);
    return text.slice(0, text.length / 2).toWellFormed();
  }),
} satisfies Record<string, Fault>;
