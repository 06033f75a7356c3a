import type { Json } from '../trace/index.js';

/** What a tool call gives the agent. */
export type Reply = { result: Json } | { error: string };

/** A source of replies. It gives nothing for a call that it does not know. */
export type Responder = (tool: string, args: Json) => Promise<Reply | undefined>;

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
