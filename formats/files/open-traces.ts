import type { Evidence, LogRecord, Span } from '../../trace/index.js';
import { append } from '../../trace/index.js';
import { LIMITS } from '../otlp/limits.js';
import { sizeOf } from '../otlp/size.js';
import type { IdTable } from './id-table.js';
import { NumberList } from './number-list.js';
import { Spool } from './spool.js';

interface OpenTrace {
  id: string;
  slot: number;
  bytes: number;
  /** The number in the spool of its latest part, or -1. */
  spooled: number;
}

/** Its evidence is missing when there was more than `LIMITS.traceBytes`. */
export interface ClosedTrace {
  id: string;
  slot: number;
  evidence?: Evidence[];
}

/** The spans and logs of traces that may get more. */
export class OpenTraces {
  heldBytes = 0;
  private readonly traces = new Map<string, OpenTrace>();
  private readonly held = new Map<OpenTrace, { evidence: Evidence[]; bytes: number }>();
  private readonly spool = new Spool();
  /** For each part in the spool, the one before it in its trace, or -1. */
  private readonly partBefore = new NumberList();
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
      trace = { id: item.traceId, slot: this.reserveSlot(), bytes: 0, spooled: -1 };
      this.traces.set(trace.id, trace);
      this.schedule(trace, 0);
    }
    if (item.resource !== this.last.resource) this.last = { resource: item.resource, bytes: sizeOf(item.resource) };
    // The spool holds a copy of the resource for each span.
    const bytes = Math.ceil(ownBytes) + this.last.bytes;
    trace.bytes += bytes;
    if (trace.bytes > LIMITS.traceBytes) return;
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
      this.partBefore.add(trace.spooled);
      trace.spooled = this.spool.put(JSON.stringify(evidence));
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
    append(this.dueAt, place, trace);
  }

  private finish(trace: OpenTrace): ClosedTrace {
    const { evidence = [], bytes = 0 } = this.held.get(trace) ?? {};
    this.traces.delete(trace.id);
    this.held.delete(trace);
    this.heldBytes -= bytes;
    const { id, slot } = trace;
    if (trace.bytes > LIMITS.traceBytes) return { id, slot };
    const parts = [evidence];
    for (let part = trace.spooled; part >= 0; part = this.partBefore.at(part)) {
      parts.push(JSON.parse(this.spool.get(part).toString()));
    }
    return { id, slot, evidence: parts.length > 1 ? parts.reverse().flat() : evidence };
  }
}
