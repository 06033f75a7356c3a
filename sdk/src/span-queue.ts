import { context, createContextKey, ROOT_CONTEXT, TraceFlags } from '@opentelemetry/api';
import { runBlocking } from './blocking.js';
import {
  createExporter,
  type Destination,
  exportSpans,
  otlpVariable,
  type ReadableSpan,
  type SpanExporter,
  toPortable,
} from './exporter.js';
import { messageOf, warn } from './warn.js';

const MAX_QUEUE_CHARS = 128e6;
/** Well under what collectors take in one request. */
const MAX_BATCH_CHARS = 1e6;
const MAX_RETRY_DELAY_MS = 5000;
/** Room for a thread to start on a busy machine. A dead collector ends the wait sooner, at the timeouts below. */
const EXIT_LIMIT_MS = 10_000;
/** The exporter's own retries keep a process alive for this long. Ours, which follow them, do not. */
const REQUEST_TIMEOUT_MS = 2000;
/** Shorter than the exporter's first pause, so it makes one attempt. */
const LAST_TRY_TIMEOUT_MS = 750;
const UNTRACED = ROOT_CONTEXT.setValue(createContextKey('OpenTelemetry SDK Context Key SUPPRESS_TRACING'), true);

function numberVariable(name: string, fallback: number): number {
  const value = Number.parseInt(process.env[name] ?? '', 10);
  return value >= 0 ? value : fallback;
}

function sizeOf({ attributes }: ReadableSpan): number {
  let size = 200;
  for (const key in attributes) {
    const value = attributes[key];
    if (typeof value === 'string') size += value.length;
  }
  return size;
}

/**
 * Sends spans in the order in which they ended, so a turn's root never overtakes its steps. OpenTelemetry's batch
 * processor drops a burst and a failed batch in silence, and cannot hand over what it holds when the process exits.
 */
export class SpanQueue {
  private readonly delayMs = numberVariable('OTEL_BSP_SCHEDULE_DELAY', 50);
  private readonly maxSpans = numberVariable('OTEL_BSP_MAX_QUEUE_SIZE', 100_000);
  private readonly maxBatchSpans = numberVariable('OTEL_BSP_MAX_EXPORT_BATCH_SIZE', 1024) || 1;
  private readonly destination: Destination;
  private readonly exporter: SpanExporter;
  /** A batch stays here until the collector has it. */
  private readonly batches: { spans: ReadableSpan[]; chars: number; isSealed?: true }[] = [];
  private readonly brokenTraces = new Set<string>();
  private spans = 0;
  private chars = 0;
  private dropped = 0;
  private failures = 0;
  private timer?: NodeJS.Timeout;
  private sending?: Promise<void>;

  constructor(destination: Destination) {
    this.destination = { ...destination, timeoutMillis: otlpVariable('TIMEOUT') ? undefined : REQUEST_TIMEOUT_MS };
    this.exporter = createExporter(this.destination);
  }

  onStart(): void {}

  onEnd(span: ReadableSpan): void {
    const { traceId, traceFlags } = span.spanContext();
    if (!(traceFlags & TraceFlags.SAMPLED)) return;
    // The rest of a trace with a hole is dropped too. Without its root it is graded as incomplete, never as whole.
    if (
      this.spans >= this.maxSpans ||
      this.chars >= MAX_QUEUE_CHARS ||
      (this.brokenTraces.size > 0 && this.brokenTraces.has(traceId))
    ) {
      if (this.dropped === 0) warn('dropping spans, because the queue for the collector is full.');
      this.drop([span]);
      return;
    }
    const chars = sizeOf(span);
    let batch = this.batches.at(-1);
    if (!batch || batch.isSealed || batch.spans.length >= this.maxBatchSpans || batch.chars + chars > MAX_BATCH_CHARS) {
      batch = { spans: [], chars: 0 };
      this.batches.push(batch);
    }
    batch.spans.push(span);
    batch.chars += chars;
    this.spans++;
    this.chars += chars;
    if (!this.timer && !this.sending) this.schedule(this.delayMs);
  }

  /** Resolves once all is sent, or an attempt has failed. */
  forceFlush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.sending ??= context
      .with(UNTRACED, () => this.send())
      .then(() => {
        this.sending = undefined;
        if (this.spans === 0) return;
        if (this.failures === 0) return this.forceFlush();
        this.schedule(Math.min(250 * 2 ** this.failures, MAX_RETRY_DELAY_MS));
        return undefined;
      });
    return this.sending;
  }

  shutdown(): Promise<void> {
    return this.forceFlush();
  }

  /** For when the event loop will not turn again. It resends a batch that is on its way, which is harmless. */
  flushBlocking(): void {
    try {
      if (this.spans > 0) {
        const destination =
          this.failures > 0 ? { ...this.destination, timeoutMillis: LAST_TRY_TIMEOUT_MS } : this.destination;
        runBlocking('export', [destination, this.batches.map(({ spans }) => toPortable(spans))], EXIT_LIMIT_MS);
        while (this.spans > 0) this.shift();
      }
    } catch (error) {
      warn(`${this.spans} spans may not have reached the collector: ${messageOf(error)}`);
    }
    this.reportDropped();
  }

  private schedule(delayMs: number): void {
    this.timer = setTimeout(() => this.forceFlush(), delayMs);
    // A short wait lets a program that has finished send its spans in the ordinary way.
    if (delayMs > 100) this.timer.unref();
  }

  private async send(): Promise<void> {
    for (let batch = this.batches[0]; batch; batch = this.batches[0]) {
      batch.isSealed = true;
      try {
        await batch.spans[0]?.resource.waitForAsyncAttributes?.();
        await exportSpans(this.exporter, batch.spans);
      } catch (error) {
        // The exporter gives an HTTP status only for replies that the protocol forbids it to retry.
        const { code } = Object(error);
        if (!(code >= 300)) {
          if (this.failures++ === 0)
            warn(`cannot reach the collector (${messageOf(error)}). Spans are kept and sent again.`);
          return;
        }
        if (this.dropped === 0) warn(`the collector refused spans with status ${code} (${messageOf(error)}).`);
        this.drop(batch.spans);
        if (batch === this.batches[0]) this.shift();
        this.failures = 0;
        continue;
      }
      if (batch === this.batches[0]) this.shift();
      this.failures = 0;
      this.reportDropped();
    }
  }

  private shift(): void {
    const batch = this.batches.shift();
    this.spans -= batch?.spans.length ?? 0;
    this.chars -= batch?.chars ?? 0;
  }

  private drop(spans: ReadableSpan[]): void {
    this.dropped += spans.length;
    if (this.brokenTraces.size >= 100_000) this.brokenTraces.clear();
    for (const span of spans) this.brokenTraces.add(span.spanContext().traceId);
  }

  private reportDropped(): void {
    if (this.dropped > 0) warn(`${this.dropped} spans were dropped.`);
    this.dropped = 0;
  }
}
