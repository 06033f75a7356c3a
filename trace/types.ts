export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

export type StepStatus = 'ok' | 'error' | 'timeout' | 'unknown';

/** One event on a turn's timeline: a message, or a tool call with its result. */
export interface Step {
  index: number;
  kind: 'user' | 'assistant' | 'tool';
  spanId?: string;
  text?: string;
  tool?: string;
  callId?: string;
  /** Parsed, where it is JSON. Integers past 2^53 are strings. */
  args?: Json;
  result?: Json;
  status?: StepStatus;
  error?: string;
  durationMs?: number;
  /** Calls made in parallel share one. */
  round?: number;
  gaps?: ('args' | 'result' | 'text')[];
}

export interface ToolDefinition {
  name: string;
  description?: string;
  /** JSON Schema of the arguments. */
  parameters?: Json;
}

/** One turn of an agent, as a rule sees it. */
export interface Trace {
  id: string;
  conversationId?: string;
  version?: string;
  /** The agent's name, else the service's. */
  agent?: string;
  service?: string;
  /** Epoch milliseconds; 0 when the source has no clock. */
  start: number;
  durationMs: number;
  input?: string;
  output?: string;
  /** Final state, from an independent check. */
  outcome?: Json;
  steps: Step[];
  /** The steps of kind `tool`: the same objects as in `steps`. */
  tools: Step[];
  tokens?: { input: number; output: number };
  /** Of the resource and the root span. */
  attributes: Record<string, Json>;
  /** Evidence known to be missing. */
  gaps: ('steps' | 'input' | 'output')[];
  /** The system prompt. */
  system?: string;
  /** The tools that the model was offered. */
  toolDefinitions?: ToolDefinition[];
  /** Steps of earlier turns, oldest first, each once. Their indexes are negative and end at -1; they have no round. */
  history?: Step[];
  /** Set when earlier turns are known to have steps that `history` lacks. */
  historyIncomplete?: true;
  /** Set while no root span is in: the run is still going, or nothing more is expected of it. */
  unfinished?: 'running' | 'abandoned';
  /** For people: what is missing, and the setting that would supply it. */
  hints?: string[];
}

/** A trace with what is known about it that rules never see. */
export interface TraceEntry {
  trace: Trace;
  /** False when no model, tool or agent span was recognised: such a trace is stored and shown, not graded. */
  gradable: boolean;
  label?: 'pass' | 'fail';
  case?: string;
  trial?: number;
}

export interface Finding {
  rule: string;
  severity: 'hard' | 'soft';
  layer: string;
  category: string;
  message: string;
  step?: number;
  spanId?: string;
}

export type VerdictStatus = 'fail' | 'suspect' | 'inconclusive' | 'pass';

export interface Verdict {
  traceId: string;
  rulesHash: string;
  status: VerdictStatus;
  /** 0 to 100. */
  risk: number;
  riskParts: Record<string, number>;
  /** The one primary label. */
  category?: string;
  findings: Finding[];
  skipped: { rule: string; reason: string }[];
}
