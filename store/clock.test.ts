import { afterEach, expect, test, vi } from 'vitest';
import { Clock } from './clock.js';

afterEach(() => vi.useRealTimers());

test("stamps keep rising, at the usual pace, after the machine's clock is set back", () => {
  vi.useFakeTimers({ now: 5_000_000 });
  const clock = new Clock();
  const first = clock.now();
  expect(clock.now()).toBe(first + 1);
  vi.setSystemTime(1_000_000);
  expect(clock.now()).toBe(first + 2);
  vi.advanceTimersByTime(1000);
  expect(clock.now()).toBe(first + 1_000_001);
});
