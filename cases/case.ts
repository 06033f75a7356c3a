import type { Json, JsonObject, ToolDefinition } from '../trace/index.js';
import type { CaseRules } from './case-rules.js';
import type { Fixture, Grader, WrittenCase } from './schema.js';
import type { Tier } from './types.js';

/** A case or one of its variants, ready to run. */
export interface Case {
  /** `case`, or `case/variant`. */
  id: string;
  file: string;
  /** Where it stands in its file. */
  place: (string | number)[];
  tier: Tier;
  /** The task, then its paraphrases. */
  wordings: string[];
  /** Chat messages. */
  history: JsonObject[];
  /** The allow-list. */
  tools?: string[];
  toolDefinitions: ToolDefinition[];
  /** Layers, the first of which wins: a variant's fixtures, then its case's. */
  fixtures: Fixture[][];
  environment?: { files: Record<string, string> } | { module: string; state: Json };
  grader: Grader;
  /** All that apply: the shared ones, its own, and its shorthands. */
  rules: CaseRules;
  /** Whether it has a hard rule, shorthand or execution check of its own. */
  hasOwnChecks: boolean;
  limits: WrittenCase['limits'];
  context: WrittenCase['context'];
  minPassRate?: number;
}
