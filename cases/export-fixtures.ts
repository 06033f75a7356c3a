import { asText, isObject, type Json, type JsonObject, type Step, type Trace } from '../trace/index.js';
import { fits } from './fixtures.js';
import type { Fixture } from './schema.js';

const MOST_BORROWED = 20;
const ID_KEY = /(?:^|_)(?:id|ID|no|number|sku|ref|email|path)s?$|[a-z](?:Id|ID|No|Number)s?$/;
/** Words of the caller's own, and keys that it makes up: no two runs give the same. */
const OWN_KEY =
  /^(?:reason|notes?|comment|message|summary|description|body|thought|memo|explanation)$|idempot|nonce|request_?id/i;

/** A call whose reply is on record. */
export function isRecorded({ kind, status, gaps }: Step): boolean {
  return kind === 'tool' && status !== 'unknown' && status !== 'waiting' && !gaps?.includes('result');
}

export function replyOf({ status, recordedStatus, result, error }: Step): Pick<Fixture, 'result' | 'error' | 'fault'> {
  if (status === 'denied') return { error: 'Tool execution was not approved.' };
  // A call that returned its failure returns it again. One whose result is an error's text could as well throw it.
  const hasReturned = status === 'ok' || (recordedStatus === 'ok' && error !== result);
  if (hasReturned || (isObject(result) && (result.error || result.isError))) return { result: result ?? null };
  const message = error ?? asText(result);
  return status === 'timeout' ? { fault: 'timeout', error: message } : { error: message ?? 'error' };
}

/** The trace's own calls, then other calls about the same things, which a right agent may make instead. */
export function exportFixtures(trace: Trace, blamed: ReadonlySet<number | undefined>, others: Trace[]): Fixture[] {
  const own = trace.tools.filter(isRecorded).map((step) => fixtureOf(step, blamed.has(step.index)));
  const borrowed: Fixture[] = [];
  const borrow = (step: Step): void => {
    if (borrowed.length >= MOST_BORROWED) return;
    const isCovered = [...own, ...borrowed].some((one) => one.tool === step.tool && fits(one.args ?? {}, step.args));
    if (!isCovered) borrowed.push(fixtureOf(step, false));
  };
  const isUsable = (step: Step): boolean => isRecorded(step) && step.status === 'ok' && !step.gaps?.includes('args');
  for (const step of (trace.history ?? []).filter(isUsable).reverse()) borrow(step);

  // The nearest earlier trace shows the world as this one found it; a later one may show what this one did to it.
  const rank = ({ start }: Trace): number => (start <= trace.start ? trace.start - start : 1e15 + start);
  const candidates = others
    .filter(({ id, agent }) => id !== trace.id && agent === trace.agent)
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((other) => other.tools.filter(isUsable));
  // A borrowed result can name the next thing to look up.
  for (let pass = 0; pass < 2 && candidates.length > 0; pass++) {
    const known = JSON.stringify([trace.history, trace.steps.map(contentOf), trace.input, borrowed]).toLowerCase();
    const words = new Set(known.match(/[a-z0-9]+(?:[-_.@+/][a-z0-9]+)*/g));
    const isKnown = (value: string): boolean =>
      /^[\w.@+/-]+$/.test(value) ? words.has(value) : known.includes(JSON.stringify(value).slice(1, -1));
    for (const step of candidates) {
      const subjects = subjectsOf(step.args).map((value) => value.toLowerCase());
      if (subjects.length > 0 && subjects.every(isKnown)) borrow(step);
    }
  }
  return [...withoutRepeats(own), ...borrowed];
}

/** What a call is about: its ids, else all its values. */
export function subjectsOf(args: Json | undefined): string[] {
  const entries = isObject(args) ? Object.entries(args).filter(([key]) => !OWN_KEY.test(key)) : [];
  const ids = entries.filter(([key]) => ID_KEY.test(key));
  const values = (ids.length > 0 ? ids : entries).flatMap(([, value]) => value);
  return values.map(asText);
}

function contentOf({ text, args, result }: Step): unknown[] {
  return [text, args, result];
}

/**
 * A fixture names no more arguments than its reply depends on. Beside an id, the numbers of a call that failed or was
 * blamed are left free, since a right agent may give others; where the result repeats one, it repeats the new one.
 */
function fixtureOf(step: Step, isBlamed: boolean): Fixture {
  const tool = step.tool ?? '';
  const reply = replyOf(step);
  if (step.gaps?.includes('args')) return { tool, ...reply };
  if (!isObject(step.args)) return { tool, args: step.args, ...reply };
  const entries = Object.entries(step.args);
  const isId = (key: string): boolean => ID_KEY.test(key) && !OWN_KEY.test(key);
  // An error may be the tool's answer to these very numbers.
  const freesNumbers =
    (step.status === 'timeout' || (isBlamed && step.status === 'ok')) && entries.some(([key]) => isId(key));
  const isFree = ([key, value]: [string, Json]): boolean =>
    OWN_KEY.test(key) || (freesNumbers && !isId(key) && typeof value === 'number');
  const kept = entries.filter((entry) => !isFree(entry));
  if (isObject(reply.result)) reply.result = echoing(reply.result, new Map(entries.filter(isFree)));
  return { tool, ...(kept.length > 0 && { args: Object.fromEntries(kept) }), ...reply };
}

function echoing(result: JsonObject, free: Map<string, Json>): JsonObject {
  return Object.fromEntries(
    Object.entries(result).map(([key, value]) => {
      return [key, /^\w+$/.test(key) && free.get(key) === value ? `{{ args.${key} }}` : value];
    }),
  );
}

/** The last fixture of a call repeats by itself. */
function withoutRepeats(fixtures: Fixture[]): Fixture[] {
  const last = new Map<string, string | undefined>();
  const isNeeded = (fixture: Fixture): boolean => {
    const [call, whole] = [JSON.stringify([fixture.tool, fixture.args]), JSON.stringify(fixture)];
    if (last.get(call) === whole) return false;
    last.set(call, last.has(call) ? undefined : whole);
    return true;
  };
  return fixtures.toReversed().filter(isNeeded).reverse();
}
