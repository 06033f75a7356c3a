import { writeSync } from 'node:fs';

/** Goes straight to standard error, so that it is seen even while the process exits. */
export function warn(message: string): void {
  try {
    writeSync(2, `tracegrade: ${message}\n`);
  } catch {
    // A closed pipe must not break the agent.
  }
}

export function messageOf(error: unknown): string {
  const { message, code } = Object(error);
  return String(message || code || error);
}
