import { alterTable, type Cluster } from './table.js';

// `models` and `scores` hold a JSON object for each. In older rows the step arrays are empty, not one for each step.
const VERDICT_COLUMNS = [
  'environment LowCardinality(String)',
  'user String',
  'error String',
  'cost Nullable(Float64)',
  'model_names Array(String)',
  'models Array(String)',
  'scores Array(String)',
  'step_agent Array(String)',
  'step_effect Array(String)',
  'step_approved Array(Nullable(Bool))',
  'step_decided_by Array(String)',
];

const EVIDENCE_TYPE = "Enum8('span' = 1, 'log' = 2, 'outcome' = 3, 'trace' = 4, 'shrunk' = 5, 'score' = 6)";

/** Neither change rewrites stored rows. */
export function whoWhereCost(cluster?: Cluster): string[] {
  const additions = VERDICT_COLUMNS.map((column) => `ADD COLUMN IF NOT EXISTS ${column}`);
  return [
    ...alterTable('evidence', `MODIFY COLUMN type ${EVIDENCE_TYPE}`, cluster),
    ...alterTable('verdicts', additions.join(', '), cluster),
  ];
}
