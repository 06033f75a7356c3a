import {
  type Attributes,
  type Context,
  context,
  createContextKey,
  propagation,
  type Span,
  type SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { now } from './clock.js';
import { serialize } from './serialize.js';
import { settings, TOOLS_URL } from './settings.js';
import { messageOf } from './warn.js';

/** What a turn's calls share. */
export interface Turn {
  recording: Recording;
  conversationId?: string;
  /** Tool calls that have not returned. */
  pending: Map<Recording, { name: string; args: unknown; callId?: string }>;
}

const TURN = createContextKey('tracegrade turn');
const MAX_ERROR_LENGTH = 10_000;
/** Calls that never settle must not pile up. Past this many, the oldest are ended. */
const MAX_OPEN = 100_000;

const tracer = trace.getTracer('@tracegrade/sdk');
const open = new Set<Recording>();

export function activeTurn(): Turn | undefined {
  return context.active().getValue(TURN) as Turn | undefined;
}

/** Ends every open span, innermost first, so that a run which is cut short still shows what it was doing. */
export function interruptAll(): void {
  for (const recording of [...open].reverse()) recording.interrupt();
}

/** One span, from the call of a wrapped function to its result. */
export class Recording {
  readonly span: Span;
  context: Context;
  private cut?: string[];

  constructor(name: string, kind: SpanKind, attributes: Attributes) {
    let parent = context.active();
    if (TOOLS_URL && !trace.getSpan(parent))
      parent = propagation.extract(parent, { traceparent: process.env.TRACEPARENT });
    this.span = tracer.startSpan(name, { kind, startTime: now() }, parent).setAttributes(attributes);
    this.context = trace.setSpan(parent, this.span);
    const turn = parent.getValue(TURN) as Turn | undefined;
    if (turn?.conversationId) this.span.setAttribute('gen_ai.conversation.id', turn.conversationId);
    if (open.size >= MAX_OPEN) for (const oldest of [...open].slice(0, MAX_OPEN / 10)) oldest.interrupt();
    open.add(this);
  }

  get hasEnded(): boolean {
    return !open.has(this);
  }

  enter(turn: Turn): void {
    this.context = this.context.setValue(TURN, turn);
  }

  /** Records content, and lists the attribute in `tracegrade.cut` unless all of it is there. */
  set(attribute: string, value: unknown): void {
    if (!this.span.isRecording()) return;
    const { text, isCut } = serialize(value, settings.maxValueLength);
    this.span.setAttribute(attribute, text);
    // The provider's own limits shorten a value without a word.
    const { attributes } = this.span as { attributes?: Attributes };
    if (isCut || (attributes && attributes[attribute] !== text)) this.markCut(attribute);
  }

  markCut(attribute: string): void {
    this.cut ??= [];
    if (!this.cut.includes(attribute)) this.cut.push(attribute);
  }

  /** Runs code that reads the user's values, and may throw on them. */
  attempt(attribute: string, record: () => void): void {
    try {
      record();
    } catch {
      this.markCut(attribute);
    }
  }

  fail(error: unknown, httpStatus?: number): void {
    if (httpStatus) this.span.setAttribute('http.response.status_code', httpStatus);
    this.span.setStatus({ code: SpanStatusCode.ERROR });
    this.attempt('error.type', () => {
      const { code, name } = Object(error);
      const cause = typeof error === 'object' && !(error && 'message' in error) ? error : messageOf(error);
      this.span.setAttribute(
        'error.type',
        typeof code === 'string' ? code : typeof name === 'string' ? name : '_OTHER',
      );
      this.span.setStatus({ code: SpanStatusCode.ERROR, message: serialize(cause, MAX_ERROR_LENGTH).text });
    });
    this.end();
  }

  interrupt(): void {
    this.fail({ name: 'Interrupted', message: 'The call had not returned when recording stopped.' });
  }

  end(): void {
    if (!open.delete(this) || !this.span.isRecording()) return;
    if (this.cut) this.span.setAttribute('tracegrade.cut', this.cut);
    this.span.end(now());
    settings.onEnd?.(this.span);
  }
}
