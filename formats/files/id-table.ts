/** 53 bits from two multiplicative hashes; never 0. */
export function hashOf(text: string): number {
  let low = 0x811c9dc5;
  let high = text.length;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + code, 0x85ebca6b);
    high ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}

/**
 * A number for each of millions of ids, in a fraction of a Map's memory. Only hashes are kept, so two ids may, very
 * rarely, share a number: use it where that is harmless.
 */
export class IdTable {
  /** Pairs of hash and value, by open addressing. */
  private cells = new Float64Array(2 * 1024);
  private count = 0;

  /** 0 for an id that was never set. */
  get(id: string): number {
    return this.cells[this.find(hashOf(id)) + 1] as number;
  }

  set(id: string, value: number): void {
    this.put(hashOf(id), value);
    if (this.count < this.cells.length * 0.375) return;
    const old = this.cells;
    this.cells = new Float64Array(old.length * 2);
    this.count = 0;
    for (let at = 0; at < old.length; at += 2) if (old[at]) this.put(old[at] as number, old[at + 1] as number);
  }

  private put(hash: number, value: number): void {
    const at = this.find(hash);
    if (this.cells[at] === 0) this.count++;
    this.cells[at] = hash;
    this.cells[at + 1] = value;
  }

  private find(hash: number): number {
    const mask = this.cells.length - 2;
    let at = hash & mask;
    while (this.cells[at] !== 0 && this.cells[at] !== hash) at = (at + 2) & mask;
    return at;
  }
}
