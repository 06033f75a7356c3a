import type { QueryResult } from '../api/types.js';

export interface Plot {
  labels: string[];
  series: { name: string; values: (number | null)[] }[];
  /** Some labels or series were left out. */
  isCut: boolean;
}

const MAX_LABELS = 200;
const MAX_SERIES = 8;

export function isNumeric(type = ''): boolean {
  return /^((LowCardinality|Nullable)\()*(U?Int\d|Float|Decimal)/.test(type);
}

export function cellText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/**
 * The first column runs along the axis, and each later number column is a series. With a second text column and one
 * number column, as in `day, status, count`, each value of that text is a series. Nothing when rows share a place.
 */
export function plotOf({ columns, types, rows }: QueryResult): Plot | undefined {
  const later = columns.map((_, index) => index).slice(1);
  const numbers = later.filter((index) => isNumeric(types[index]));
  const texts = later.filter((index) => !isNumeric(types[index]));
  if (numbers.length === 0 || rows.length < 2) return undefined;
  const splits =
    texts.length === 1 && numbers.length === 1 && new Set(rows.map((row) => cellText(row[0]))).size < rows.length;
  const labels = new Set<string>();
  const points = new Map<string, Map<string, number | null>>();
  for (const row of rows) {
    const label = (splits ? [0] : [0, ...texts.filter((index) => index < (numbers[0] as number))])
      .map((index) => cellText(row[index]))
      .join(' · ');
    labels.add(label);
    for (const index of numbers) {
      const name = cellText(splits ? row[texts[0] as number] : columns[index]);
      const own = points.get(name) ?? new Map();
      if (own.has(label)) return undefined;
      points.set(name, own.set(label, row[index] === null ? null : Number(row[index])));
    }
  }
  const shown = [...labels].slice(0, MAX_LABELS);
  return {
    labels: shown,
    series: [...points]
      .slice(0, MAX_SERIES)
      .map(([name, own]) => ({ name, values: shown.map((label) => own.get(label) ?? null) })),
    isCut: labels.size > MAX_LABELS || points.size > MAX_SERIES,
  };
}
