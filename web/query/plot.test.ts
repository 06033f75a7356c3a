import { expect, test } from 'vitest';
import { plotOf } from './plot.js';

const result = (types: string[], rows: unknown[][]) => ({ columns: types.map((_, index) => `c${index}`), types, rows });

test('each number column is a series, and a null is no zero', () => {
  expect(
    plotOf(
      result(
        ['String', 'UInt64', 'Nullable(Float64)'],
        [
          ['a', 1, null],
          ['b', '2', 0.5],
        ],
      ),
    ),
  ).toMatchObject({
    labels: ['a', 'b'],
    series: [
      { name: 'c1', values: [1, 2] },
      { name: 'c2', values: [null, 0.5] },
    ],
  });
});

test('a second text column splits one number into series', () => {
  const rows = [
    ['Mon', 'pass', 5],
    ['Mon', '__proto__', 1],
    ['Tue', 'pass', 7],
  ];
  expect(plotOf(result(['Date', 'LowCardinality(String)', 'UInt64'], rows))).toMatchObject({
    labels: ['Mon', 'Tue'],
    series: [
      { name: 'pass', values: [5, 7] },
      { name: '__proto__', values: [1, null] },
    ],
  });
});

test('there is no chart without numbers, or where one row would hide another', () => {
  expect(
    plotOf(
      result(
        ['String', 'IntervalDay'],
        [
          ['a', 1],
          ['b', 2],
        ],
      ),
    ),
  ).toBeUndefined();
  expect(
    plotOf(
      result(
        ['String', 'UInt8'],
        [
          ['a', 1],
          ['a', 2],
        ],
      ),
    ),
  ).toBeUndefined();
});
