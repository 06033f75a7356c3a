import colors from 'picocolors';
import { count, printLine } from '../output.js';
import type { ServeOptions } from './options.js';
import { type RunningServer, startServer } from './start.js';

/** Starts the server and says where it is. It runs until SIGINT or SIGTERM, which drain it; a second one ends it. */
export async function runServer(
  options: ServeOptions,
  meanwhile?: (server: RunningServer) => () => void,
): Promise<void> {
  const stopped = new Promise<void>((resolve) => {
    const stop = (): void => {
      process.off('SIGINT', stop).off('SIGTERM', stop);
      resolve();
    };
    process.on('SIGINT', stop).on('SIGTERM', stop);
  });
  const server = await startServer(options);
  printLine(banner(server, options));
  const cancel = meanwhile?.(server);
  await stopped;
  cancel?.();
  await server.close();
}

function banner({ url, grpcAddress, rules }: RunningServer, options: ServeOptions): string {
  const lines = [
    options.role !== 'grader' && `OTLP/HTTP  ${url}/v1/traces`,
    grpcAddress && `OTLP/gRPC  ${grpcAddress}`,
    rules &&
      `Rules      ${count(rules.current.set.rules.length, 'rule')} from ${(options.rules ?? ['builtin:default']).join(', ')}`,
  ];
  const details = lines.filter(Boolean).map((line) => `\n  ${line}`);
  return `tracegrade is ready at ${colors.bold(url)}${details.join('')}`;
}
