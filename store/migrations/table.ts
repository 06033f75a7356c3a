/** Statements that run ON CLUSTER do not keep the current database, so they name it. */
export interface Cluster {
  name: string;
  database: string;
}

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
const TIDY = 'old_parts_lifetime = 10, cleanup_delay_period = 10, max_cleanup_delay_period = 20';
// A merge holds one block of each of its parts in memory, and by default a block is 10 MiB.
const LEAN = 'merge_max_block_size_bytes = 524288';

/** On a cluster, `name` is a Distributed table over replicated ones, so that every other statement stays the same. */
export function createTable({ name, columns, engine, layout, shardBy, settings }: Table, cluster?: Cluster): string[] {
  const rest = `${layout} SETTINGS ${SYNCED}, ${TIDY}, ${LEAN}${settings ? `, ${settings}` : ''}`;
  if (!cluster) return [`CREATE TABLE IF NOT EXISTS ${name} (${columns}) ENGINE = ${engine} ${rest}`];
  return [
    `CREATE TABLE IF NOT EXISTS ${holderOf(name, cluster)} (${columns}) ENGINE = Replicated${engine} ${rest}`,
    `CREATE TABLE IF NOT EXISTS ${everywhere(name, cluster)} AS \`${cluster.database}\`.${name}_local
     ENGINE = Distributed('${cluster.name}', '${cluster.database}', '${name}_local', cityHash64(${shardBy}))`,
  ];
}

/** A Distributed table has a list of columns of its own, which changes once the tables below it have. */
export function alterTable(name: string, change: string, cluster?: Cluster): string[] {
  const tables = cluster ? [holderOf(name, cluster), everywhere(name, cluster)] : [name];
  return tables.map((table) => `ALTER TABLE ${table} ${change}`);
}

/** What to name in ALTER and DELETE, which act on the tables that hold the rows. */
export function holderOf(name: string, cluster?: Cluster): string {
  return everywhere(cluster ? `${name}_local` : name, cluster);
}

/** A table or view as a statement that must run on every server names it. */
export function everywhere(name: string, cluster?: Cluster): string {
  return cluster ? `\`${cluster.database}\`.${name} ON CLUSTER '${cluster.name}'` : name;
}
