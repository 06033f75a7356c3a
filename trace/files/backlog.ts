import { EARLIER_TURNS, linkTurns } from '../assembly/index.js';
import { sizeOf } from '../otlp/size.js';
import type { Trace, TraceEntry } from '../types.js';
import { hashOf } from './id-table.js';
import { Spool } from './spool.js';

/** One more than a history holds, which is how `linkTurns` knows that there were more. */
const TURNS_NEEDED = EARLIER_TURNS + 1;
/** Linking a little at a time means that the entries die young, which makes them cheap to free. */
const WINDOWS_IN_MEMORY = 8;

/**
 * Gives entries back in the order in which their slots were reserved. A turn of a conversation, and so everything
 * behind it, waits for the end of the input, since the turn before it may be the last thing there.
 */
export class Backlog {
  /** By slot: an entry, its number in the spool, or null once cancelled. */
  private slots: (TraceEntry | number | null | undefined)[] = [];
  private head = 0;
  private firstTurn = Number.POSITIVE_INFINITY;
  private readonly heldSizes = new Map<number, number>();
  private heldBytes = 0;
  private readonly spool = new Spool();
  /** Columns, which take far less memory than an object for each turn. */
  private readonly turns = {
    slot: [] as number[],
    conversation: [] as number[],
    start: [] as number[],
    id: [] as string[],
  };

  constructor(private readonly memoryBytes: number) {}

  /** The share of the slots that is yet to be given back. */
  get waiting(): number {
    return 1 - (this.head + 1) / (this.slots.length + 1);
  }

  reserve(): number {
    return this.slots.push(undefined) - 1;
  }

  fill(slot: number, entry: TraceEntry): void {
    if (isTurn(entry)) {
      const { service, conversationId, start, id } = entry.trace;
      this.firstTurn = Math.min(this.firstTurn, slot);
      this.turns.slot.push(slot);
      this.turns.conversation.push(hashOf(`${service ?? ''}\n${conversationId}`));
      this.turns.start.push(start);
      this.turns.id.push(id);
    }
    if (slot === this.head && slot < this.firstTurn) this.slots[slot] = entry;
    else if (this.heldBytes < this.memoryBytes) {
      const size = sizeOf(entry);
      this.heldSizes.set(slot, size);
      this.heldBytes += size;
      this.slots[slot] = entry;
    } else this.slots[slot] = this.spool.put(JSON.stringify({ ...entry, trace: { ...entry.trace, tools: [] } }));
  }

  cancel(slot: number): void {
    this.slots[slot] = null;
  }

  /** The entries that nothing still to come can change. */
  *ready(): Generator<TraceEntry> {
    for (; this.head < this.firstTurn && this.slots[this.head] !== undefined; this.head++) {
      if (this.slots[this.head] !== null) yield this.load(this.head);
      this.slots[this.head] = undefined;
      this.heldBytes -= this.heldSizes.get(this.head) ?? 0;
      this.heldSizes.delete(this.head);
    }
    if (this.head === this.slots.length) [this.slots, this.head] = [[], 0];
  }

  /** All the others, with their turns linked. Call it once every slot is filled. */
  *rest(): Generator<TraceEntry> {
    const previous = this.previousTurns();
    while (this.head < this.slots.length) {
      // The next few entries, and the turns that their histories are made of.
      const window = new Map<number, TraceEntry>();
      let [end, bytes] = [this.head, 0];
      for (; end < this.slots.length && bytes < this.memoryBytes / WINDOWS_IN_MEMORY; end++) {
        for (let slot = end, back = 0; slot >= 0 && back <= TURNS_NEEDED; slot = previous[slot] as number, back++) {
          const stored = this.slots[slot];
          if (stored === null || window.has(slot)) continue;
          window.set(slot, this.load(slot));
          bytes += typeof stored === 'number' ? this.spool.sizeOf(stored) : 0;
        }
      }
      const turns = [...window].filter(([, entry]) => isTurn(entry));
      const linked = linkTurns(turns.map(([, entry]) => entry.trace));
      for (const [index, [slot, entry]] of turns.entries())
        window.set(slot, { ...entry, trace: linked[index] as Trace });
      for (; this.head < end; this.head++) {
        const entry = window.get(this.head);
        if (entry) yield entry;
      }
    }
  }

  close(): void {
    this.spool.close();
  }

  /** For each slot, the slot of the turn before it, or -1. */
  private previousTurns(): Int32Array {
    const { slot, conversation, start, id } = this.turns;
    const by = <T>(column: T[], a: number, b: number): number =>
      (column[a] as T) < (column[b] as T) ? -1 : Number(column[a] !== column[b]);
    const order = Uint32Array.from(slot.keys()).sort(
      (a, b) => by(conversation, a, b) || by(start, a, b) || by(id, a, b),
    );
    const previous = new Int32Array(this.slots.length).fill(-1);
    order.forEach((turn, index) => {
      const before = order[index - 1];
      if (before === undefined || conversation[before] !== conversation[turn]) return;
      previous[slot[turn] as number] = slot[before] as number;
    });
    return previous;
  }

  private load(slot: number): TraceEntry {
    const stored = this.slots[slot] as TraceEntry | number;
    if (typeof stored !== 'number') return stored;
    const entry: TraceEntry = JSON.parse(this.spool.get(stored).toString());
    entry.trace.tools = entry.trace.steps.filter((step) => step.kind === 'tool');
    return entry;
  }
}

function isTurn({ gradable, trace }: TraceEntry): boolean {
  return gradable && trace.conversationId !== undefined;
}
