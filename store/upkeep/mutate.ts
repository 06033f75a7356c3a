import { holderOf } from '../migrations/table.js';
import type { Store } from '../open.js';
import { raw, type Sql, sql } from '../sql.js';

/**
 * Runs `DELETE WHERE …` or `UPDATE …` on a table, and waits for it. A mutation rewrites the files, where a lightweight
 * delete would only hide the rows.
 */
export function mutate(store: Store, table: string, change: Sql): Promise<void> {
  return store.upkeep.run(sql`
    ALTER TABLE ${raw(holderOf(table, store.cluster))} ${change}
    SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1`);
}

/** A table as a mutation's subquery must name it: mutations run with no current database. */
export function qualified(store: Store, table: string): Sql {
  return raw(`\`${store.driver.database}\`.${table}`);
}
