import type { Responder } from '../../cases/index.js';
import type { Json, ToolDefinition } from '../../trace/index.js';

/** One trial's own world. */
export interface Environment {
  definitions: ToolDefinition[];
  respond: Responder;
  /** The final state, which the agent has no say in. */
  outcome(): Promise<Json | undefined>;
}
