import { afterAll, beforeAll, expect, test } from 'vitest';
import { openStore, readCheckpoint, type Store, VISIBLE_WITHIN_US, writeCheckpoint } from '../../store/index.js';
import { tempFolder } from '../../test/cli.js';
import { Frontier } from './frontier.js';

let store: Store;
beforeAll(async () => {
  store = await openStore({ data: tempFolder() });
});
afterAll(() => store.close());

const land = (received: number) => store.ingest.insertRows('evidence', [{ received, trace_id: 'a', type: 'span' }]);

test('an arrival that shows after a later one is found, and unfinished work holds the checkpoint back', async () => {
  const frontier = new Frontier(store, { index: 0, count: 1 }, 0);
  const take = async () => {
    const arrivals = await frontier.peek();
    frontier.take(arrivals);
    return arrivals.map((arrival) => arrival.received);
  };
  const now = store.clock.now();
  const [older, old] = [now - 3 * VISIBLE_WITHIN_US, now - 2 * VISIBLE_WITHIN_US];
  for (const stamp of [older, old, now]) await land(stamp);
  expect(await take()).toEqual([older, old, now]);
  await frontier.advance(old);
  expect(await readCheckpoint(store)).toBe(old - 1);

  await frontier.advance(Number.POSITIVE_INFINITY);
  await land(now - 1000);
  expect(await take()).toEqual([now - 1000]);
  await land(now);
  expect(await take()).toEqual([now]);
  expect(await take()).toEqual([]);
});

test('after the number of graders changes, only a complete set of shards moves the checkpoint', async () => {
  const before = await readCheckpoint(store);
  await writeCheckpoint(store, { index: 0, count: 2 }, before + 20);
  expect(await readCheckpoint(store)).toBe(before);
  await writeCheckpoint(store, { index: 1, count: 2 }, before + 10);
  expect(await readCheckpoint(store)).toBe(before + 10);
});
