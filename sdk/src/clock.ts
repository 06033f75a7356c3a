import { performance } from 'node:perf_hooks';
import type { HrTime } from '@opentelemetry/api';

/** How far this clock may fall behind the system's, or run ahead of it, before it is set again. */
const MAX_BEHIND_MS = 2;
const MAX_AHEAD_MS = 1000;

let originMs = performance.timeOrigin;
let lastUs = 0;

/**
 * The time in whole microseconds, later at each reading. OpenTelemetry starts spans on whole milliseconds, which makes
 * quick calls in a row overlap as parallel ones do.
 */
export function now(): HrTime {
  const elapsedMs = performance.now();
  const behindMs = Date.now() - (originMs + elapsedMs);
  if (behindMs > MAX_BEHIND_MS || behindMs < -MAX_AHEAD_MS) {
    originMs += behindMs;
    if (behindMs < 0) lastUs = 0;
  }
  lastUs = Math.max(lastUs + 1, Math.floor((originMs + elapsedMs) * 1000));
  return [Math.floor(lastUs / 1e6), (lastUs % 1e6) * 1000];
}
