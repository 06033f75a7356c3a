import { existsSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { Client } from '../client.js';
import { urlOption } from '../options.js';
import { printLine } from '../output.js';

export function define(command: Command): void {
  command
    .argument('<file>', 'the archive to write, such as backup.tar')
    .addOption(urlOption())
    .action(async (file: string, options: { url: string }) => {
      if (existsSync(file)) throw new Error(`${file} exists already. Name a new file.`);
      // Only a whole archive gets the name.
      const partial = `${file}.partial`;
      try {
        await writeFile(partial, await new Client(options.url).download('/api/backup'), { mode: 0o600, flush: true });
        await rename(partial, file);
      } finally {
        await rm(partial, { force: true });
      }
      printLine(`Wrote ${file}. "tracegrade restore ${file} --data DIR" brings it back.`);
    });
}
