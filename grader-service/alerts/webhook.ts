import { createHmac } from 'node:crypto';
import type { Alert } from './alert.js';
import { slackMessage } from './slack.js';

export type AlertFormat = 'json' | 'slack';

/** Why a message was not taken. It is safe to log: it never holds the address, which may be a secret. */
export interface Refusal {
  reason: string;
  retryAfterMs: number;
}

const TIMEOUT_MS = 10_000;
const MIN_KEY_BYTES = 16;
const SLACK_HOST = /^hooks\.slack(-gov)?\.com$/;

/** One receiver. Requests are signed as Standard Webhooks lays down. */
export class Webhook {
  readonly #url: URL;
  readonly #format: AlertFormat;
  readonly #key?: Buffer;
  readonly #authorization?: string;

  constructor(address: string, format?: AlertFormat, secret?: string) {
    if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
      throw new Error('An alert URL must be an http(s) address.');
    }
    const url = new URL(address);
    // fetch refuses an address with credentials in it.
    if (url.username || url.password) {
      this.#authorization = `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')}`;
      url.username = '';
      url.password = '';
    }
    this.#url = url;
    this.#format = format ?? (SLACK_HOST.test(url.hostname) ? 'slack' : 'json');
    // Slack checks no signature: its address is the secret.
    if (secret || this.#format === 'json') this.#key = keyOf(secret);
  }

  /** `id` stays the same through retries, so that a receiver can drop a repeat. */
  async post(id: string, alert: Alert, stop: AbortSignal): Promise<Refusal | undefined> {
    const body = JSON.stringify(this.#format === 'slack' ? slackMessage(alert) : alert);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = this.#key && createHmac('sha256', this.#key).update(`${id}.${timestamp}.${body}`);
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'tracegrade',
      'webhook-id': id,
      'webhook-timestamp': timestamp,
      ...(signature && { 'webhook-signature': `v1,${signature.digest('base64')}` }),
      ...(this.#authorization && { authorization: this.#authorization }),
    };
    // Not AbortSignal.any: on Node 20 it lets a timeout signal be collected before it fires.
    const request = new AbortController();
    const abort = (): void => request.abort();
    const timer = setTimeout(abort, TIMEOUT_MS);
    stop.addEventListener('abort', abort);
    try {
      const { signal } = request;
      const response = await fetch(this.#url, { method: 'POST', headers, body, redirect: 'manual', signal });
      await response.body?.cancel().catch(() => {});
      if (response.ok) return undefined;
      const retryAfterMs = Number(response.headers.get('retry-after')) * 1000 || 0;
      return { reason: `it answered ${response.status}`, retryAfterMs };
    } catch (error) {
      const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
      return { reason: `no answer${code ? ` (${code})` : ''}`, retryAfterMs: 0 };
    } finally {
      clearTimeout(timer);
      stop.removeEventListener('abort', abort);
    }
  }
}

function keyOf(secret = ''): Buffer {
  const key = secret.startsWith('whsec_') ? Buffer.from(secret.slice('whsec_'.length), 'base64') : Buffer.from(secret);
  if (key.length >= MIN_KEY_BYTES) return key;
  throw new Error(
    `Alerts are signed. Set TRACEGRADE_ALERT_SECRET to a secret of at least ${MIN_KEY_BYTES} bytes, such as ` +
      '"echo whsec_$(openssl rand -base64 32)" prints.',
  );
}
