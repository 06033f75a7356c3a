import { randomUUID } from 'node:crypto';
import { copyFileSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { migrate } from '../migrations/index.js';
import { openStore, type Store } from '../open.js';
import { raw, sql } from '../sql.js';

// The engine reads and writes archives only inside its own backup folder.
function scratchFile({ driver }: Store): string {
  if (!driver.backupFolder) {
    throw new Error("On a ClickHouse server, use the server's own BACKUP and RESTORE statements.");
  }
  return join(driver.backupFolder, `${randomUUID()}.tar`);
}

/** Writes an archive of the embedded database while it runs, and gives its path. The caller removes it. */
export async function writeBackup(store: Store): Promise<string> {
  const file = scratchFile(store);
  try {
    await store.upkeep.run(sql`BACKUP DATABASE ${raw(store.driver.database)} TO File(${file})`);
  } catch (error) {
    rmSync(file, { force: true });
    throw error;
  }
  return file;
}

/** Fills a new data folder from an archive. When that fails, the folder is left empty. */
export async function restoreBackup(archive: string, data: string): Promise<void> {
  if (!existsSync(archive)) throw new Error(`${archive}: no such file.`);
  if (existsSync(data) && readdirSync(data).length > 0) {
    throw new Error(`${data} is not empty. Restore into a new folder, so that nothing is overwritten.`);
  }
  const store = await openStore({ data });
  let restored = false;
  try {
    const file = scratchFile(store);
    copyFileSync(archive, file);
    const tables = await store.upkeep.rows<{ name: string }>(sql`SHOW TABLES`);
    // The archive's tables may be of an older schema than the ones that were just made.
    for (const { name } of tables) await store.upkeep.run(sql`DROP TABLE ${raw(name)} SYNC`);
    await store.upkeep.run(sql`RESTORE DATABASE ${raw(store.driver.database)} FROM File(${file})`).catch((error) => {
      throw new Error(`${archive} is not a whole tracegrade backup: ${error.message}`);
    });
    rmSync(file);
    await migrate(store.upkeep);
    restored = true;
  } finally {
    await store.close();
    if (!restored) for (const name of readdirSync(data)) rmSync(join(data, name), { recursive: true });
  }
}
