import type { Command } from 'commander';
import { addServeOptions, type ServeOptions } from '../serve/options.js';
import { runServer } from '../serve/run.js';

export function define(command: Command): void {
  addServeOptions(command).action((options: ServeOptions) => runServer(options));
}
