import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { tempFolder } from '../test/cli.js';
import { openStore, type Store } from './open.js';
import { sql } from './sql.js';

let store: Store;
beforeAll(async () => {
  store = await openStore({ data: tempFolder() });
});
afterAll(() => store.close());

const awkward = fc.constantFrom(
  "'",
  '\\',
  '\n\n',
  '\0',
  '--',
  ';',
  '{a:String}',
  '\\N',
  '\ud800',
  '\udc00',
  '\t',
  '$$',
);
const text = fc.array(fc.oneof(awkward, fc.string({ unit: 'binary', maxLength: 4 }))).map((parts) => parts.join(''));

test('any text comes back as it went in, from a statement and from an insert', async () => {
  const texts = fc.sample(text, { seed: 1, numRuns: 500 });
  const expected = texts.map((given) => given.toWellFormed());
  expect(await store.api.row(sql`SELECT ${texts} AS texts`)).toEqual({ texts: expected });
  await store.api.insertRows(
    'state',
    texts.map((value, index) => ({ name: `text/${index}`, value, revision: index })),
  );
  const rows = await store.api.rows(sql`SELECT value FROM state WHERE name LIKE 'text/%' ORDER BY revision`);
  expect(rows.map((row) => row.value)).toEqual(expected);
});

test('a negative number cannot start a comment', async () => {
  expect(await store.api.row(sql`SELECT 1 -${-1} AS two`)).toEqual({ two: 2 });
});

test("a failure's message names its kind and quotes no data", async () => {
  await expect(store.api.rows(sql`SELECT toInt8(${'private'})`)).rejects.toThrow(
    /^ClickHouse failed \(CANNOT_PARSE_\w+\)\.$/,
  );
});
