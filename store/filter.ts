import { allOf, type Sql, sql } from './sql.js';

export interface TraceFilter {
  ids?: string[];
  /** Epoch milliseconds, against the time that a trace first arrived. */
  since?: number;
  until?: number;
  /** Without it, and without `ids`, traces that have nothing to grade are left out. */
  status?: string[];
  agent?: string;
  version?: string;
  rule?: string;
  category?: string;
  tool?: string;
  /** A call with one of these statuses; of `tool`, when that is given. */
  toolStatus?: string[];
  conversation?: string;
  text?: string;
}

/** The filter as a condition on `verdicts FINAL`. */
export function matching(filter: TraceFilter): Sql {
  const { ids, since, until, status, agent, version, rule, category, tool, toolStatus, conversation, text } = filter;
  const isCall = allOf([
    tool !== undefined && sql`call_tool = ${tool}`,
    toolStatus && sql`call_status IN ${toolStatus}`,
  ]);
  return allOf([
    ids && sql`trace_id IN ${ids}`,
    since !== undefined && sql`received >= ${Math.round(since * 1000)}`,
    until !== undefined && sql`received < ${Math.round(until * 1000)}`,
    status ? sql`status IN ${status}` : !ids && sql`status != 'ungraded'`,
    agent !== undefined && sql`agent = ${agent}`,
    version !== undefined && sql`version = ${version}`,
    rule !== undefined && sql`has(finding_rule, ${rule})`,
    category !== undefined && sql`category = ${category}`,
    (tool ?? toolStatus) !== undefined &&
      sql`arrayExists((call_tool, call_status) -> ${isCall}, step_tool, step_status)`,
    conversation !== undefined && sql`conversation_id = ${conversation}`,
    text ? containing(text) : undefined,
  ]);
}

function containing(text: string): Sql {
  // Folding case beyond ASCII is several times slower, so it is kept for text that needs it.
  const position = /^[ -~]*$/.test(text) ? sql`positionCaseInsensitive` : sql`positionCaseInsensitiveUTF8`;
  const within = (column: Sql): Sql => sql`arrayExists(part -> ${position}(part, ${text}) > 0, ${column})`;
  return sql`trace_id = ${text} OR conversation_id = ${text} OR ${within(sql`[input, output]`)}
    OR ${within(sql`step_text`)} OR ${within(sql`step_args`)} OR ${within(sql`step_result`)}
    OR ${within(sql`step_error`)}`;
}
