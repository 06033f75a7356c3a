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

/** The bytes of an insert. Joining the lines first would copy them once more, and as two-byte text if any is. */
export function joinLines(lines: readonly string[]): Uint8Array {
  const bytes = Buffer.allocUnsafeSlow(lines.reduce((size, line) => size + Buffer.byteLength(line) + 1, 0));
  let size = 0;
  for (const line of lines) size = bytes.writeUInt8(10, size + bytes.write(line, size));
  return bytes;
}
