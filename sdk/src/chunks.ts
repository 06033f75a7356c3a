import { serialize } from './serialize.js';

/** Gathers what a stream yields into one value. */
export interface Gatherer {
  add(chunk: unknown): void;
  readonly value: unknown;
  readonly isCut: boolean;
}

/** Text and bytes are joined into one string, and other chunks make a list. */
export class Chunks implements Gatherer {
  isCut = false;
  private readonly chunks: unknown[] = [];
  private readonly decoder = new TextDecoder();

  constructor(private room: number) {}

  static of(stream: Iterable<unknown>): unknown {
    const chunks = new Chunks(Number.POSITIVE_INFINITY);
    for (const chunk of stream) chunks.add(chunk);
    return chunks.value;
  }

  add(chunk: unknown): void {
    this.isCut ||= this.room <= 0;
    if (this.isCut) return;
    const value = chunk instanceof Uint8Array ? this.decoder.decode(chunk, { stream: true }) : chunk;
    // A copy, since a stream may yield one object again and again with new content.
    const { text, isCut } = serialize(value, this.room);
    this.chunks.push(typeof value === 'string' ? text : JSON.parse(text));
    this.room -= text.length || 1;
    this.isCut = isCut;
  }

  get value(): unknown {
    return this.chunks.every((chunk) => typeof chunk === 'string') ? this.chunks.join('') : this.chunks;
  }
}

/** Reads a stream to its end. */
export async function gather(stream: AsyncIterable<unknown> | Iterable<unknown>): Promise<unknown> {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Chunks.of(chunks);
}
