import type { Command } from 'commander';
import { restoreBackup } from '../../store/index.js';
import { printLine } from '../output.js';

export function define(command: Command): void {
  command
    .argument('<file>', 'an archive from "tracegrade backup"')
    .requiredOption('--data <dir>', 'a new or empty folder')
    .action(async (file: string, { data }: { data: string }) => {
      await restoreBackup(file, data);
      printLine(`Restored. "tracegrade serve --data ${data}" opens it.`);
    });
}
