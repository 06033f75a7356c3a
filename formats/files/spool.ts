import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NumberList } from './number-list.js';

const BUFFER_BYTES = 4 * 2 ** 20;

/** Keeps byte strings out of the heap: in a buffer while they are few, then in a temporary file. */
export class Spool {
  private readonly ends = new NumberList();
  private buffer?: Buffer;
  private buffered = 0;
  private written = 0;
  private file?: number;

  get count(): number {
    return this.ends.length;
  }

  /** Gives the number to `get` it by; they count up from 0. */
  put(data: Buffer | string): number {
    this.buffer ??= Buffer.allocUnsafe(BUFFER_BYTES);
    const mostBytes = typeof data === 'string' ? data.length * 3 : data.length;
    if (this.buffered + mostBytes > BUFFER_BYTES) {
      this.write(this.buffer.subarray(0, this.buffered));
      this.buffered = 0;
    }
    if (mostBytes > BUFFER_BYTES) this.write(typeof data === 'string' ? Buffer.from(data) : data);
    else if (typeof data === 'string') this.buffered += this.buffer.write(data, this.buffered);
    else this.buffered += data.copy(this.buffer, this.buffered);
    return this.ends.add(this.written + this.buffered);
  }

  sizeOf(index: number): number {
    return this.ends.at(index) - (index > 0 ? this.ends.at(index - 1) : 0);
  }

  get(index: number): Buffer {
    const bytes = Buffer.allocUnsafe(this.sizeOf(index));
    const start = this.ends.at(index) - bytes.length;
    if (start >= this.written) this.buffer?.copy(bytes, 0, start - this.written);
    else readSync(this.file as number, bytes, 0, bytes.length, start);
    return bytes;
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
  }

  private write(bytes: Buffer): void {
    try {
      if (this.file === undefined) {
        const path = join(tmpdir(), `tracegrade-${randomUUID()}`);
        this.file = openSync(path, 'wx+', 0o600);
        // With no name, the file goes when the process does, however that ends.
        unlinkSync(path);
      }
      writeFileSync(this.file, bytes);
      this.written += bytes.length;
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw new Error(
        `Input this large needs temporary space, and ${tmpdir()} gave ${code}. Set TMPDIR to a folder with room.`,
      );
    }
  }
}
