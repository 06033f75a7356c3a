const NEWLINE = 0x0a;

/** A place in a stream of bytes, with as much look-ahead as is asked for. */
export class Cursor {
  /** What is read ahead starts at `bytes[at]`. The buffer is replaced, never overwritten, so slices of it stay valid. */
  bytes: Buffer = Buffer.alloc(0);
  at = 0;
  line = 1;
  ended = false;
  /** What ended the stream early. The bytes that came before it are still given. */
  failure?: unknown;
  /** The first newline at or after `at`, or the buffer's end. */
  private newline = 0;

  constructor(private readonly chunks: AsyncIterator<Buffer>) {}

  get ahead(): number {
    return this.bytes.length - this.at;
  }

  /** The bytes up to the next newline, or all that are read ahead when they hold none. */
  get restOfLine(): number {
    return this.newline - this.at;
  }

  /** Reads until `count` bytes are ahead. False when the stream ends first. */
  async need(count: number): Promise<boolean> {
    if (this.ahead >= count || this.ended) return this.ahead >= count;
    const parts = this.ahead > 0 ? [this.bytes.subarray(this.at)] : [];
    try {
      for (let total = this.ahead; total < count && !this.ended; ) {
        const { done, value } = await this.chunks.next();
        if (done) this.ended = true;
        else {
          parts.push(value);
          total += value.length;
        }
      }
    } catch (error) {
      this.failure = error;
      this.ended = true;
    }
    this.bytes = parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
    this.at = 0;
    this.findNewline(0);
    return this.ahead >= count;
  }

  peek(count: number): Buffer {
    return this.bytes.subarray(this.at, this.at + count);
  }

  skip(count: number): void {
    this.at += count;
    for (; this.newline < this.at; this.line++) this.findNewline(this.newline + 1);
  }

  take(count: number): Buffer {
    const taken = this.peek(count);
    this.skip(taken.length);
    return taken;
  }

  /** Everything from here on, unread. */
  async *rest(): AsyncGenerator<Buffer> {
    while (await this.need(1)) yield this.take(this.ahead);
    if (this.failure) throw this.failure;
  }

  private findNewline(from: number): void {
    const found = this.bytes.indexOf(NEWLINE, from);
    this.newline = found === -1 ? this.bytes.length : found;
  }
}
