import { type Cluster, createTable, type Table } from './table.js';

// Times are microseconds since the epoch. `received` is the arrival stamp, one for each insert into `evidence`.
const BY_DAY = 'PARTITION BY intDiv(received, 86400000000)';

const TABLES: Table[] = [
  {
    // Spans, log records, outcomes and imported records, in arrival order. A resend is stored again.
    // No column is LowCardinality: building dictionaries costs a small insert more than compression would miss.
    name: 'evidence',
    columns: `
      received Int64 CODEC(Delta, LZ4),
      trace_id String,
      type Enum8('span' = 1, 'log' = 2, 'outcome' = 3, 'trace' = 4, 'shrunk' = 5),
      imported Bool,
      size UInt32,
      is_root Bool,
      digest String,
      span_id String,
      parent_id String,
      name String,
      service String,
      role String,
      status String,
      agent String,
      tool String,
      model String,
      conversation_id String,
      input_tokens Nullable(UInt32),
      output_tokens Nullable(UInt32),
      start_us Int64 CODEC(Delta, LZ4),
      duration_us Int64 CODEC(T64, LZ4),
      body String CODEC(ZSTD(1))`,
    engine: 'MergeTree',
    layout: `${BY_DAY} ORDER BY (received, trace_id)`,
    shardBy: 'trace_id',
    settings:
      'index_granularity = 512, index_granularity_bytes = 2097152, min_bytes_for_wide_part = 268435456, ' +
      // Parts do not overlap, so merging only limits their number: few wide merges do that most cheaply.
      'merge_selector_base = 24, max_bytes_to_merge_at_max_space_in_pool = 1073741824',
  },
  {
    // Which arrivals hold a trace, and which traces a conversation. The grader writes it before it grades, so it
    // is complete up to the checkpoint. A materialized view would slow every insert, and a crash can leave one behind.
    name: 'arrivals',
    columns: `
      key String,
      trace_id String,
      received Int64,
      conversation String,
      start_ms Int64,
      has_root Bool,
      bytes UInt64`,
    engine: 'ReplacingMergeTree(bytes)',
    layout: 'PRIMARY KEY key ORDER BY (key, trace_id, received)',
    shardBy: 'key',
    settings: 'index_granularity = 128, min_compress_block_size = 4096',
  },
  {
    // The latest reading of each trace, with its verdict unless `status` is 'ungraded'.
    name: 'verdicts',
    columns: `
      trace_id String,
      graded_at Int64,
      received Int64,
      last_received Int64,
      arrivals Array(Int64),
      recheck_at Int64,
      cause Enum8('live' = 1, 'import' = 2, 'regrade' = 3),
      spans UInt32,
      service LowCardinality(String),
      agent LowCardinality(String),
      version LowCardinality(String),
      conversation_id String,
      start_ms Int64,
      duration_ms Float64,
      input String CODEC(ZSTD(1)),
      output String CODEC(ZSTD(1)),
      input_tokens Nullable(UInt32),
      output_tokens Nullable(UInt32),
      gaps Array(String),
      status Enum8('fail' = 1, 'suspect' = 2, 'inconclusive' = 3, 'pass' = 4, 'ungraded' = 5),
      risk Float64,
      category LowCardinality(String),
      rules_hash LowCardinality(String),
      verdict String CODEC(ZSTD(1)),
      finding_rule Array(String),
      finding_severity Array(String),
      hard_findings Array(String),
      step_kind Array(String),
      step_tool Array(String),
      step_status Array(String),
      step_duration_ms Array(Nullable(Float32)),
      step_round Array(Nullable(UInt32)),
      step_span_id Array(String),
      step_text Array(String) CODEC(ZSTD(1)),
      step_args Array(String) CODEC(ZSTD(1)),
      step_result Array(String) CODEC(ZSTD(1)),
      step_error Array(String) CODEC(ZSTD(1)),
      INDEX by_graded_at graded_at TYPE minmax GRANULARITY 1,
      INDEX by_last_received last_received TYPE minmax GRANULARITY 1`,
    engine: 'ReplacingMergeTree(graded_at)',
    layout: `${BY_DAY} ORDER BY trace_id`,
    shardBy: 'trace_id',
    settings:
      'index_granularity = 512, index_granularity_bytes = 2097152, min_bytes_for_wide_part = 67108864, merge_selector_base = 12',
  },
  {
    // The latest decision on each trace, with the verdict that the reviewer saw, and the one that it replaced.
    name: 'decisions',
    columns: `
      trace_id String,
      decided_at Int64,
      decision LowCardinality(String),
      category String,
      note String,
      seen_status LowCardinality(String),
      seen_rules Array(String),
      seen_hard_findings Array(String),
      replaced Tuple(String, String, String, String, Array(String), Array(String)),
      withdrawn UInt8 DEFAULT decision = ''`,
    // FINAL hides a trace whose latest row is withdrawn.
    engine: 'ReplacingMergeTree(decided_at, withdrawn)',
    layout: 'ORDER BY trace_id',
    shardBy: 'trace_id',
  },
  {
    name: 'rule_health',
    columns: 'minute Int64, rule String, applied UInt64, fired UInt64, skipped UInt64, threw UInt64, ms Float64',
    engine: 'SummingMergeTree',
    layout: 'ORDER BY (minute, rule)',
    shardBy: 'rule',
  },
  {
    // Each hard finding's way to each webhook. `message` names the alert that tells of it; 0 for none.
    name: 'alerts',
    columns: `
      channel UInt16,
      trace_id String,
      rule LowCardinality(String),
      stage Enum8('waiting' = 1, 'cleared' = 2, 'closed' = 3),
      found_at Int64,
      message Int64,
      revision Int64`,
    engine: 'ReplacingMergeTree(revision)',
    layout: 'ORDER BY (channel, trace_id, rule)',
    shardBy: 'trace_id',
    settings: 'index_granularity = 1024',
  },
  {
    // Small named values, such as each grader's checkpoint.
    name: 'state',
    columns: 'name String, value String, revision Int64',
    engine: 'ReplacingMergeTree(revision)',
    layout: 'ORDER BY name',
    shardBy: 'name',
  },
];

export function firstTables(cluster?: Cluster): string[] {
  return TABLES.flatMap((table) => createTable(table, cluster));
}
