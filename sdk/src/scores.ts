import { turnFor } from './agent.js';
import { apiDestination } from './api.js';
import { now } from './clock.js';
import { isDisabled } from './settings.js';
import { messageOf, warn } from './warn.js';

export type ScoreValue = number | boolean | string;

export interface ScoreOptions {
  /** Why the score is what it is. */
  comment?: string;
  /** A word for a number, such as `pass`. */
  label?: string;
}

const SEND_LIMIT_MS = 10_000;

/** Scores the current turn. Rules read it as `scores.<name>.value`, and the last one of a name wins. */
export function setScore(name: string, value: ScoreValue, { comment, label }: ScoreOptions = {}): void {
  const recording = turnFor('setScore')?.recording;
  if (recording?.hasEnded) {
    warn(`the score "${name}" came after its turn had ended, and is lost. Use sendScore().`);
    return;
  }
  const isWord = typeof value === 'string';
  const attributes = {
    'gen_ai.evaluation.name': name,
    ...(!isWord && { 'gen_ai.evaluation.score.value': value }),
    ...((isWord || label) && { 'gen_ai.evaluation.score.label': isWord ? value : label }),
    ...(comment && { 'gen_ai.evaluation.explanation': comment }),
  };
  recording?.span.addEvent('gen_ai.evaluation.result', attributes, now());
}

/**
 * Scores a turn by its `currentTraceId()`, at any time and from any process. It never rejects: it gives whether the
 * server took the score, and a failure is reported on standard error.
 */
export async function sendScore(
  traceId: string | undefined,
  name: string,
  value: ScoreValue,
  { comment, label }: ScoreOptions = {},
): Promise<boolean> {
  if (traceId === undefined || isDisabled()) return false;
  try {
    const { url, headers } = apiDestination();
    const response = await fetch(`${url}/api/traces/${encodeURIComponent(traceId)}/scores`, {
      method: 'POST',
      headers: { ...headers, 'content-type': 'application/json' },
      body: JSON.stringify({ name, value, label, comment }),
      // A redirect to a login page would end in a 200.
      redirect: 'manual',
      signal: AbortSignal.timeout(SEND_LIMIT_MS),
    });
    const reply = await response.text();
    if (!response.ok) throw new Error(`status ${response.status} ${reply.slice(0, 200)}`.trim());
    return true;
  } catch (error) {
    warn(`the score "${name}" was not stored: ${messageOf(Object(error).cause ?? error)}`);
    return false;
  }
}
