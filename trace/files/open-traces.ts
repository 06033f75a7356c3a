import type { Evidence, LogRecord, Span } from '../evidence.js';
import { sizeOf } from '../otlp/size.js';
import type { IdTable } from './id-table.js';
import { Spool } from './spool.js';

interface OpenTrace {
  id: string;
  slot: number;
  bytes: number;
  /** Numbers in the spool. */
  spooled?: number[];
}

/** Its evidence is missing when there was more than `MAX_TRACE_BYTES`. */
export interface ClosedTrace {
  id: string;
  slot: number;
  evidence?: Evidence[];
}

/** A trace is assembled in memory, so its size is limited even though a file's is not. */
export const MAX_TRACE_BYTES = 128 * 2 ** 20;

/** The spans and logs of traces that may get more. */
export class OpenTraces {
  heldBytes = 0;
  private readonly traces = new Map<string, OpenTrace>();
  private readonly held = new Map<OpenTrace, { evidence: Evidence[]; bytes: number }>();
  private readonly spool = new Spool();
  private readonly dueAt = new Map<number, OpenTrace[]>();
  private lastPlaces?: IdTable;
  private last = { resource: {}, bytes: 0 };

  constructor(private readonly reserveSlot: () => number) {}

  get knowsEnds(): boolean {
    return this.lastPlaces !== undefined;
  }

  add(item: Span | LogRecord, ownBytes: number): void {
    let trace = this.traces.get(item.traceId);
    if (!trace) {
      trace = { id: item.traceId, slot: this.reserveSlot(), bytes: 0 };
      this.traces.set(trace.id, trace);
      this.schedule(trace, 0);
    }
    if (item.resource !== this.last.resource) this.last = { resource: item.resource, bytes: sizeOf(item.resource) };
    // The spool holds a copy of the resource for each span.
    const bytes = ownBytes + this.last.bytes;
    trace.bytes += bytes;
    if (trace.bytes > MAX_TRACE_BYTES) return;
    const held = this.held.get(trace);
    if (held) {
      held.evidence.push(item);
      held.bytes += bytes;
    } else this.held.set(trace, { evidence: [item], bytes });
    this.heldBytes += bytes;
  }

  /** From `place` on, each trace is due at its last place, and not only when the input ends. */
  learnEnds(lastPlaces: IdTable, place: number): void {
    this.lastPlaces = lastPlaces;
    for (const trace of this.traces.values()) this.schedule(trace, place);
  }

  *closeDue(place: number): Generator<ClosedTrace> {
    for (const trace of this.dueAt.get(place) ?? []) yield this.finish(trace);
    this.dueAt.delete(place);
  }

  *closeAll(): Generator<ClosedTrace> {
    for (const trace of this.traces.values()) yield this.finish(trace);
  }

  /** Moves all that is held out of memory. */
  spill(): void {
    for (const [trace, { evidence }] of this.held) {
      const number = this.spool.put(JSON.stringify(evidence));
      if (trace.spooled) trace.spooled.push(number);
      else trace.spooled = [number];
    }
    this.held.clear();
    this.heldBytes = 0;
  }

  close(): void {
    this.spool.close();
  }

  private schedule(trace: OpenTrace, earliest: number): void {
    if (!this.lastPlaces) return;
    const place = Math.max(earliest, this.lastPlaces.get(trace.id));
    const due = this.dueAt.get(place);
    if (due) due.push(trace);
    else this.dueAt.set(place, [trace]);
  }

  private finish(trace: OpenTrace): ClosedTrace {
    const { evidence = [], bytes = 0 } = this.held.get(trace) ?? {};
    this.traces.delete(trace.id);
    this.held.delete(trace);
    this.heldBytes -= bytes;
    const { id, slot } = trace;
    if (trace.bytes > MAX_TRACE_BYTES) return { id, slot };
    const spooled = trace.spooled?.flatMap((number): Evidence[] => JSON.parse(this.spool.get(number).toString()));
    return { id, slot, evidence: spooled ? spooled.concat(evidence) : evidence };
  }
}
