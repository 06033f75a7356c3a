/** Offered on the page and in the docs. */
export const EXAMPLE_QUERIES: { title: string; sql: string }[] = [
  {
    title: 'Verdicts by hour',
    sql: `SELECT toStartOfHour(received) AS hour, countIf(status = 'pass') AS passed,
  countIf(status = 'suspect') AS suspect, countIf(status = 'fail') AS failed
FROM traces
WHERE received > now() - INTERVAL 7 DAY
GROUP BY hour
ORDER BY hour`,
  },
  {
    title: 'Failure rate by agent and version',
    sql: `SELECT agent, version, count() AS runs, round(100 * avg(status = 'fail'), 1) AS failed_percent
FROM traces
WHERE status != 'ungraded' AND category != 'tool_outage'
GROUP BY agent, version
ORDER BY failed_percent DESC`,
  },
  {
    title: 'Rules that fire most',
    sql: `SELECT rule, severity, uniqExact(trace_id) AS flagged
FROM findings
GROUP BY rule, severity
ORDER BY flagged DESC`,
  },
  {
    title: 'Errors and latency by tool',
    sql: `SELECT tool, count() AS calls, round(100 * avg(status IN ('error', 'timeout')), 1) AS error_percent,
  round(quantile(0.95)(duration_ms), 1) AS p95_ms
FROM steps
WHERE kind = 'tool' AND status NOT IN ('waiting', 'denied')
GROUP BY tool
ORDER BY calls DESC`,
  },
  {
    title: 'What the agent does after a failed call',
    sql: `WITH calls AS (
  SELECT tool, status, leadInFrame(tool, 1, '(nothing)') OVER (
    PARTITION BY trace_id ORDER BY step ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING) AS next_tool
  FROM steps
  WHERE kind = 'tool'
)
SELECT tool, next_tool, count() AS times
FROM calls
WHERE status IN ('error', 'timeout')
GROUP BY tool, next_tool
ORDER BY times DESC`,
  },
  {
    title: 'Common paths through the tools',
    sql: `SELECT arrayStringConcat(arrayCompact(tools), ' > ') AS path, count() AS runs, countIf(status = 'fail') AS failed
FROM traces
WHERE tool_calls > 0
GROUP BY path
ORDER BY runs DESC
LIMIT 20`,
  },
  {
    title: 'The calls behind hard findings',
    sql: `SELECT f.trace_id, f.rule, s.tool, s.args
FROM findings AS f
JOIN steps AS s ON s.trace_id = f.trace_id AND s.step = f.step
WHERE f.severity = 'hard'
ORDER BY f.received DESC
LIMIT 50`,
  },
  {
    title: 'Arguments that each tool is given',
    sql: `SELECT tool, arrayJoin(JSONExtractKeys(args)) AS argument, count() AS calls
FROM steps
WHERE kind = 'tool'
GROUP BY tool, argument
ORDER BY tool, calls DESC`,
  },
  {
    title: 'Spans and their time, by operation',
    sql: `SELECT attributes['gen_ai.operation.name'] AS operation, count() AS span_count,
  round(avg(duration_ms), 1) AS mean_ms
FROM spans
WHERE start > now() - INTERVAL 1 DAY
GROUP BY operation
ORDER BY span_count DESC`,
  },
  {
    title: 'Cost by day and model',
    sql: `SELECT toDate(received) AS day, model, round(sum(cost), 4) AS dollars, countIf(cost IS NULL) AS unpriced
FROM models
GROUP BY day, model
ORDER BY day, dollars DESC`,
  },
  {
    title: 'Writes and their approvals, by who made them',
    sql: `SELECT environment, step_agent, tool, countIf(status = 'ok') AS done,
  countIf(status = 'ok' AND approved) AS done_with_approval, countIf(status = 'denied') AS denied
FROM steps
WHERE effect = 'write'
GROUP BY environment, step_agent, tool
ORDER BY done DESC`,
  },
  {
    title: 'Scores by agent and version',
    sql: `SELECT name, agent, version, count() AS scored, round(avg(number), 2) AS mean
FROM scores
GROUP BY name, agent, version
ORDER BY name, agent, version`,
  },
  {
    title: 'How often reviewers agree with each rule',
    sql: `SELECT rule, countIf(decision = 'agent') AS agreed, countIf(decision = 'rule') AS disagreed
FROM reviews
ARRAY JOIN rules AS rule
GROUP BY rule
ORDER BY disagreed DESC`,
  },
];
