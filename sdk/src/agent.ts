import { SpanKind, TraceFlags } from '@opentelemetry/api';
import { isPause } from './approval.js';
import { isMessageList, type Message, messagesOf, partsOf, textPart } from './messages.js';
import { providerStatusOf } from './model.js';
import { activeTurn, Recording, type Turn } from './recording.js';
import { isPlainObject, serialize } from './serialize.js';
import { settings } from './settings.js';
import { warn } from './warn.js';
import { type AnyFunction, isThenable, wrap } from './wrap.js';

export interface AgentOptions<F extends AnyFunction = AnyFunction> {
  /** Default: the version given to `start`. */
  version?: string;
  /** Default: the `conversationId` of an object among the arguments. */
  conversationId?: (...args: Parameters<F>) => string | number | undefined;
  /** The user's request, as text or as a list of messages. Default: the first argument, or its text or messages. */
  input?: (...args: Parameters<F>) => unknown;
  /** The answer. The turn lasts until a promise that this returns has settled. Default: the result, or its text. */
  output?: (result: Awaited<ReturnType<F>>) => unknown;
}

const INPUT = 'gen_ai.input.messages';
const OUTPUT = 'gen_ai.output.messages';
const INPUT_FIELDS = ['messages', 'task', 'message', 'input', 'prompt', 'question', 'query', 'text'];
const OUTPUT_FIELDS = ['answer', 'text', 'output', 'finalOutput', 'reply', 'content', 'message'];

/**
 * Records each call of `run` as one turn: a trace, which holds the tool and model calls made during it. Called within
 * another agent, it is a sub-agent in that agent's trace.
 */
export function agent<F extends AnyFunction>(name: string, run: F, options: AgentOptions<F> = {}): F {
  return wrap(run, (args) => {
    const recording = new Recording(`invoke_agent ${name}`, SpanKind.INTERNAL, {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.agent.name': name,
      'gen_ai.agent.version': options.version ?? settings.version,
      // Unlike the conventions' name, this is read from an agent that is not the root, and yields to the resource.
      environment: settings.environment,
    });
    const outer = activeTurn();
    const turn: Turn = { recording, conversationId: outer?.conversationId, pending: new Map() };
    recording.enter(turn);
    recording.attempt('gen_ai.conversation.id', () => {
      const id = options.conversationId
        ? options.conversationId(...args)
        : args.find((arg) => arg?.conversationId)?.conversationId;
      joinConversation(turn, id);
    });
    recording.attempt(INPUT, () => recordInput(recording, options.input ? options.input(...args) : args[0]));

    const output: Message[] = [];
    const recordAnswer = (answer: unknown): void => {
      const content = answerOf(answer);
      const parts = content === undefined || content === null ? [] : contentParts(recording, OUTPUT, content);
      output.push({ role: 'assistant', parts, finish_reason: 'stop' });
    };
    return {
      recording,
      resultAttribute: OUTPUT,
      succeed(result) {
        const answer = options.output ? options.output(result as Awaited<ReturnType<F>>) : result;
        return isThenable(answer) ? Promise.resolve(answer).then(recordAnswer) : recordAnswer(answer);
      },
      fail(error) {
        if (isPause(error)) recording.end();
        else recording.fail(error, providerStatusOf(error));
      },
      settle() {
        const calls = pendingCalls(turn);
        if (calls.length > 0) output.unshift({ role: 'assistant', parts: calls, finish_reason: 'tool_call' });
        recording.set(OUTPUT, output);
      },
    };
  });
}

/** Puts the current turn in a conversation, so that rules see its earlier turns. */
export function setConversation(id: string | number): void {
  const turn = turnFor('setConversation');
  if (turn) joinConversation(turn, id);
}

/** Records the current turn's final state, as an independent check found it. Rules read it as `outcome`. */
export function setOutcome(outcome: unknown): void {
  turnFor('setOutcome')?.recording.set(
    'tracegrade.outcome',
    typeof outcome === 'string' ? JSON.stringify(outcome) : outcome,
  );
}

/** Says whom the current turn serves. Rules read it as `user`. */
export function setUser(id: string | number | undefined): void {
  const turn = turnFor('setUser');
  if (id !== undefined && id !== null) turn?.recording.span.setAttribute('user.id', String(id));
}

/** The id of the current turn's trace, for `sendScore`. Undefined when the turn is not recorded. */
export function currentTraceId(): string | undefined {
  const ids = turnFor('currentTraceId')?.recording.span.spanContext();
  return ids && ids.traceFlags & TraceFlags.SAMPLED ? ids.traceId : undefined;
}

const misplaced = new Set<string>();

export function turnFor(caller: string): Turn | undefined {
  const turn = activeTurn();
  if (!turn && settings.isRecording && !misplaced.has(caller)) {
    misplaced.add(caller);
    warn(`${caller}() does nothing outside a function wrapped by agent().`);
  }
  return turn;
}

function joinConversation(turn: Turn, id: unknown): void {
  if (id === undefined || id === null || id === '') return;
  turn.conversationId = String(id);
  turn.recording.span.setAttribute('gen_ai.conversation.id', turn.conversationId);
}

function recordInput(recording: Recording, given: unknown): void {
  const input = fieldOf(given, INPUT_FIELDS);
  if (input === undefined) return;
  const { history } = Object(given);
  const earlier = isMessageList(history) ? messagesOf(history, 'user') : [];
  const messages = isMessageList(input)
    ? messagesOf(input, 'user')
    : [{ role: 'user', parts: contentParts(recording, INPUT, input) }];
  recording.set(INPUT, [...earlier, ...messages]);
}

function fieldOf(value: unknown, fields: string[]): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const found = fields
    .map((field) => Reflect.get(value, field))
    .find((field) => typeof field === 'string' || isMessageList(field));
  return found ?? value;
}

function contentParts(recording: Recording, attribute: string, content: unknown): object[] {
  if (isMessageList(content)) return messagesOf(content.at(-1), 'assistant').flatMap(({ parts }) => parts);
  if (isPlainObject(content) && 'role' in content) return partsOf(content.content);
  // An HTTP request or a framework's result holds much besides the message, headers and keys included.
  if (typeof content === 'object' && !isPlainObject(content) && !Array.isArray(content)) {
    recording.markCut(attribute);
    return [];
  }
  const { text, isCut } = serialize(content, settings.maxValueLength);
  if (isCut) recording.markCut(attribute);
  return [textPart(text)];
}

/** A call that the agent gave up on has no span yet, and may never have one. The turn must not look as if it was never made. */
function pendingCalls({ pending }: Turn): object[] {
  return [...pending].map(([{ span }, { name, args, callId = span.spanContext().spanId }]) => {
    span.setAttribute('gen_ai.tool.call.id', callId);
    return { type: 'tool_call', id: callId, name, arguments: args };
  });
}

/** The answer within an agent's result. */
export function answerOf(result: unknown): unknown {
  return fieldOf(result, OUTPUT_FIELDS);
}
