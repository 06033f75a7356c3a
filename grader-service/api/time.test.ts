import { expect, test } from 'vitest';
import { parseTime } from './time.js';

const NOW = Date.UTC(2027, 0, 31);

test.each([
  ['7d', '2027-01-24T00:00Z'],
  [' 1.5H ', '2027-01-30T22:30Z'],
  ['2027-01-02', '2027-01-02T00:00Z'],
  ['2027/1/2 9:30', '2027-01-02T09:30Z'],
  ['2027-01-02t09:30:15.5z', '2027-01-02T09:30:15.5Z'],
  ['2027-01-02T09:30+08:00', '2027-01-02T01:30Z'],
  [String(NOW), '2027-01-31T00:00Z'],
])('%s is %s', (text, expected) => {
  expect(parseTime(text, NOW)).toBe(Date.parse(expected));
});

test.each(['01/02/2027', '2027-02-30', '2027-13-01', '3M', '7', 'yesterday', ''])('"%s" is not guessed at', (text) => {
  expect(parseTime(text, NOW)).toBeUndefined();
});
