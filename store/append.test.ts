import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { tempFolder } from '../test/cli.js';
import { appendEvidence } from './append.js';
import { indexArrivals, locate, locateIndexed } from './locate.js';
import { openStore, type Store } from './open.js';

let store: Store;
beforeAll(async () => {
  store = await openStore({ data: tempFolder() });
});
afterAll(() => store.close());

const append = (traceId: string) =>
  appendEvidence(store, [{ type: 'outcome', traceId, timeUs: 1, outcome: true }], { mask: (text) => text });

test('a trace is found before it is indexed, and the same after it is indexed twice', async () => {
  await append('a');
  await append('a');
  const [found] = await locate(store.api, ['a']);
  expect(found.stamps).toHaveLength(2);
  expect(await locateIndexed(store.api, ['a'])).toEqual([]);
  for (const _ of [1, 2]) await indexArrivals(store, found.stamps);
  for (const find of [locate, locateIndexed]) {
    expect(await find(store.api, ['a'])).toEqual([{ ...found, stamps: expect.arrayContaining(found.stamps) }]);
  }
});

test('an insert so slow that a checkpoint may have passed it is not acknowledged', async () => {
  const now = store.clock.now();
  vi.spyOn(store.clock, 'now')
    .mockReturnValueOnce(now)
    .mockReturnValueOnce(now + 11e6);
  await expect(append('b')).rejects.toThrow('INSERT_TOO_SLOW');
});

test('a data folder whose path the engine would read as a pattern is refused', async () => {
  await expect(openStore({ data: `${tempFolder()}/{a,b}` })).rejects.toThrow(/must hold no/);
});
