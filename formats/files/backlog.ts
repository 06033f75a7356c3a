import type { Trace, TraceEntry } from '../../trace/index.js';
import { EARLIER_TURNS, linkTurns, toolCalls, withoutToolList } from '../../trace/index.js';
import { sizeOf } from '../otlp/size.js';
import { hashOf } from './id-table.js';
import { NumberList } from './number-list.js';
import { Spool } from './spool.js';

/** One more than a history holds, which is how `linkTurns` knows that there were more. */
const TURNS_NEEDED = EARLIER_TURNS + 1;
/** Linking a little at a time means that the entries die young, which makes them cheap to free. */
const WINDOWS_IN_MEMORY = 32;
/** What a slot holds, when it is not a number in the spool. */
const [RESERVED, CANCELLED, HELD] = [-1, -2, -3];

/**
 * Gives entries back in the order in which their slots were reserved. A turn of a conversation, and so everything
 * behind it, waits for the end of the input, since the turn before it may be the last thing there.
 */
export class Backlog {
  private readonly slots = new NumberList();
  private head = 0;
  private readonly held = new Map<number, { entry: TraceEntry; bytes: number }>();
  private heldBytes = 0;
  private readonly spool = new Spool();
  private firstTurn = Number.POSITIVE_INFINITY;
  /** Conversations are known by a hash: `linkTurns` tells apart the rare two that share one. */
  private readonly turns = { slot: new NumberList(), conversation: new NumberList(), start: new NumberList() };

  constructor(private readonly memoryBytes: number) {}

  /** The share of the slots that is yet to be given back. */
  get waiting(): number {
    return 1 - (this.head + 1) / (this.slots.length + 1);
  }

  reserve(): number {
    return this.slots.add(RESERVED);
  }

  fill(slot: number, entry: TraceEntry): void {
    if (isTurn(entry)) {
      const { service, conversationId, start } = entry.trace;
      this.firstTurn = Math.min(this.firstTurn, slot);
      this.turns.slot.add(slot);
      this.turns.conversation.add(hashOf(`${service ?? ''}\n${conversationId}`));
      this.turns.start.add(start);
    }
    const isNext = slot === this.head && slot < this.firstTurn;
    if (isNext || this.heldBytes < this.memoryBytes) {
      const bytes = isNext ? 0 : sizeOf(entry);
      this.held.set(slot, { entry, bytes });
      this.heldBytes += bytes;
      this.slots.set(slot, HELD);
    } else this.slots.set(slot, this.spool.put(JSON.stringify(withoutToolList(entry))));
  }

  cancel(slot: number): void {
    this.slots.set(slot, CANCELLED);
  }

  /** The entries that nothing still to come can change. */
  *ready(): Generator<TraceEntry> {
    const end = Math.min(this.firstTurn, this.slots.length);
    for (; this.head < end && this.slots.at(this.head) !== RESERVED; this.head++) {
      if (this.slots.at(this.head) !== CANCELLED) yield this.load(this.head);
      this.heldBytes -= this.held.get(this.head)?.bytes ?? 0;
      this.held.delete(this.head);
    }
    if (this.head === this.slots.length) [this.slots.length, this.head] = [0, 0];
  }

  /** All the others, with their turns linked. Call it once no slot is still reserved. */
  *rest(): Generator<TraceEntry> {
    const previous = this.previousTurns();
    while (this.head < this.slots.length) {
      // The next few entries, and the turns that their histories are made of.
      const window = new Map<number, TraceEntry>();
      let [end, bytes] = [this.head, 0];
      for (; end < this.slots.length && bytes < this.memoryBytes / WINDOWS_IN_MEMORY; end++) {
        for (let slot = end, back = 0; slot >= 0 && back <= TURNS_NEEDED; slot = previous[slot] as number, back++) {
          const stored = this.slots.at(slot);
          if (stored === CANCELLED || window.has(slot)) continue;
          window.set(slot, this.load(slot));
          // Earlier turns count for little, or a long conversation would fill each window with them alone.
          if (stored !== HELD) bytes += this.spool.sizeOf(stored) / (back === 0 ? 1 : WINDOWS_IN_MEMORY);
        }
      }
      const turns = [...window].filter(([, entry]) => isTurn(entry));
      const linked = linkTurns(turns.map(([, entry]) => entry.trace));
      for (const [at, [slot, entry]] of turns.entries()) window.set(slot, { ...entry, trace: linked[at] as Trace });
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
    const { slot, conversation, start } = this.turns;
    // Ids decide only between turns that start together, so only theirs are fetched.
    const ids = new Map<number, string>();
    const idOf = (turn: number): string => {
      if (!ids.has(turn)) ids.set(turn, this.load(slot.at(turn)).trace.id);
      return ids.get(turn) as string;
    };
    const order = new Uint32Array(slot.length)
      .map((_, turn) => turn)
      .sort(
        (a, b) => conversation.at(a) - conversation.at(b) || start.at(a) - start.at(b) || (idOf(a) < idOf(b) ? -1 : 1),
      );
    const previous = new Int32Array(this.slots.length).fill(-1);
    order.forEach((turn, index) => {
      const before = order[index - 1];
      if (before === undefined || conversation.at(before) !== conversation.at(turn)) return;
      previous[slot.at(turn)] = slot.at(before);
    });
    return previous;
  }

  private load(slot: number): TraceEntry {
    const held = this.held.get(slot);
    if (held) return held.entry;
    const entry: TraceEntry = JSON.parse(this.spool.get(this.slots.at(slot)).toString());
    entry.trace.tools = toolCalls(entry.trace.steps);
    return entry;
  }
}

function isTurn({ gradable, trace }: TraceEntry): boolean {
  return gradable && trace.conversationId !== undefined;
}
