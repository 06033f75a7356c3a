export interface Table {
  name: string;
  columns: string;
  /** A MergeTree engine, without the `Replicated` that a cluster adds. */
  engine: string;
  /** PARTITION BY and ORDER BY. */
  layout: string;
  /** Rows with equal values share a shard, which is what lets FINAL replace them. */
  shardBy: string;
  settings?: string;
}

// An acknowledged row is on the disk, and stays there when its part is merged.
const SYNCED = 'fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1';
// So replaced parts, which still hold erased rows, need not be kept for the default eight minutes.
const TIDY = 'old_parts_lifetime = 10';

/** On a cluster, `name` is a Distributed table over replicated ones, so that every other statement stays the same. */
export function createTable({ name, columns, engine, layout, shardBy, settings }: Table, cluster?: string): string[] {
  const rest = `${layout} SETTINGS ${SYNCED}, ${TIDY}${settings ? `, ${settings}` : ''}`;
  if (!cluster) return [`CREATE TABLE IF NOT EXISTS ${name} (${columns}) ENGINE = ${engine} ${rest}`];
  return [
    `CREATE TABLE IF NOT EXISTS ${holderOf(name, cluster)} (${columns}) ENGINE = Replicated${engine} ${rest}`,
    `CREATE TABLE IF NOT EXISTS ${name} ON CLUSTER '${cluster}' AS ${name}_local
     ENGINE = Distributed('${cluster}', currentDatabase(), ${name}_local, cityHash64(${shardBy}))`,
  ];
}

/** What to name in ALTER and DELETE, which act on the tables that hold the rows. */
export function holderOf(name: string, cluster?: string): string {
  return cluster ? `${name}_local ON CLUSTER '${cluster}'` : name;
}
