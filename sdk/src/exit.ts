import { interruptAll } from './recording.js';

/** Where ended spans wait. Ours can be emptied on the spot; an app's provider needs the event loop. */
export interface Outlets {
  flushBlocking(): void;
  flushApp?: () => Promise<void>;
}

const APP_FLUSH_LIMIT_MS = 2000;

/** Sends what is left when the process ends, and leaves its exit code, its signals and its own handlers as they are. */
export function flushOnExit({ flushBlocking, flushApp }: Outlets): void {
  // This event also follows `process.exit()` and an uncaught error.
  process.on('exit', () => {
    interruptAll();
    flushBlocking();
  });
  if (flushApp) process.once('beforeExit', flushApp);

  for (const signal of ['SIGINT', 'SIGTERM'] as const) {
    // It goes first and removes itself, so a handler that asks whether it is the only one gets its usual answer.
    const listen = (): unknown => process.prependOnceListener(signal, onSignal);
    const onSignal = (): void => {
      const isFatal = process.listenerCount(signal) === 0;
      if (isFatal) interruptAll();
      flushBlocking();
      const die = (): unknown => process.kill(process.pid, signal);
      if (!isFatal) setImmediate(listen);
      else if (!flushApp) die();
      else {
        setTimeout(die, APP_FLUSH_LIMIT_MS);
        flushApp().then(die);
      }
    };
    listen();
  }
}
