/** One line of JSONCompactEachRow. Half a surrogate pair would make ClickHouse refuse the whole batch. */
export function encodeRow(values: readonly unknown[]): string {
  const line = JSON.stringify(values);
  if (!line.includes('\\ud')) return line;
  return JSON.stringify(values, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value));
}

/** A count for a Nullable(UInt32) column. One value that a column cannot hold would fail the whole batch. */
export function uint32(count: number | undefined): number | null {
  return count !== undefined && count >= 0 && count < 2 ** 32 ? Math.floor(count) : null;
}
