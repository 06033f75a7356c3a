import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { StoredEntry } from '../grader-service/index.js';
import { toolCalls } from '../trace/index.js';
import type { Filter } from './options.js';

export type { StoredEntry };

type Query = Record<string, string | number | boolean | string[] | undefined>;

const BUSY_RETRIES = 60;

const isJson = (response: Response): boolean => /json/.test(response.headers.get('content-type') ?? '');

/** The running server's API. The token, where one is needed, comes from `TRACEGRADE_TOKEN`. */
export class Client {
  readonly #base: string;

  constructor(url: string) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new Error(`"${url}" is not a server's address. Give one such as http://127.0.0.1:4318.`);
    }
    this.#base = url.replace(/\/+$/, '');
  }

  get<T>(path: string, query: Query = {}): Promise<T> {
    const pairs = Object.entries(query).flatMap(([key, value]) =>
      [value ?? []].flat().map((item): [string, string] => [key, String(item)]),
    );
    return this.#request(`${path}?${new URLSearchParams(pairs)}`, 'GET');
  }

  post<T>(path: string, body: unknown): Promise<T> {
    return this.#request(path, 'POST', JSON.stringify(body));
  }

  /** Every page of a list route, newest first. */
  async *pages<T>(path: string, query: Query): AsyncIterable<T> {
    type Page = { items: T[]; next: string | null };
    let coming: Promise<Page> | undefined = this.get(path, query);
    while (coming) {
      const page: Page = await coming;
      // The server makes the next page while the caller works on this one. Its failure is met when it is awaited.
      coming = page.next ? this.get(path, { ...query, cursor: page.next }) : undefined;
      coming?.catch(() => {});
      if (coming) await setImmediate();
      yield* page.items;
    }
  }

  /** Stored traces as rules see them, newest first, each with its verdict and review. */
  async *entries(filter: Filter): AsyncIterable<StoredEntry> {
    for await (const entry of this.pages<StoredEntry>('/api/entries', { ...filter })) {
      entry.trace.tools = toolCalls(entry.trace.steps);
      yield entry;
    }
  }

  async download(path: string): Promise<AsyncIterable<Uint8Array>> {
    return (await this.#send(path, 'GET')).body as AsyncIterable<Uint8Array>;
  }

  async #request<T>(path: string, method: string, body?: string): Promise<T> {
    const response = await this.#send(path, method, body);
    if (!isJson(response)) throw new Error(`${this.#base} did not answer in JSON: is it tracegrade?`);
    return (await response.json()) as T;
  }

  async #send(path: string, method: string, body?: string): Promise<Response> {
    const token = process.env.TRACEGRADE_TOKEN;
    const headers = {
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    for (let tries = 1; ; tries++) {
      const response = await fetch(this.#base + path, { method, headers, body }).catch((error: Error) => {
        const cause = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? error.message;
        throw new Error(`No answer from ${this.#base} (${cause}). Start "tracegrade serve", or name it with --url.`);
      });
      if (response.ok) return response;
      const reply = isJson(response) ? ((await response.json()) as { message?: string }) : {};
      if (response.status !== 503 || !response.headers.has('retry-after') || tries === BUSY_RETRIES) {
        const hint = response.status === 401 ? ' Set TRACEGRADE_TOKEN.' : '';
        throw new Error((reply.message ?? `${this.#base} answered ${response.status}: is it tracegrade?`) + hint);
      }
      await sleep(1000);
    }
  }
}
