import type { Command } from 'commander';
import { Client } from '../client.js';
import { jsonOption, urlOption } from '../options.js';
import { count, printJson, printLine } from '../output.js';

export function define(command: Command): void {
  command
    .argument('<id>', "a conversation's id")
    .option('--service <name>', 'only in this service (default: in every one)')
    .option('--trace', 'the id is that of a single trace')
    .addOption(urlOption())
    .addOption(jsonOption())
    .action(async (id: string, options: { url: string; json?: boolean; service?: string; trace?: boolean }) => {
      const body = options.trace ? { ids: [id] } : { conversation: id, service: options.service };
      const reply = await new Client(options.url).post<{ erased: number }>('/api/erase', body);
      if (options.json) printJson(reply);
      else printLine(`Erased ${count(reply.erased, 'trace')}, with their verdicts and reviews.`);
    });
}
