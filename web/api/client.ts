import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import { askForToken, readToken } from './token.js';

export type Params = Record<string, string | number | undefined>;

/** The server's own account of why it refused. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function withParams(path: string, params: Params = {}): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return query ? `${path}?${query}` : path;
}

/** `path` is below /api/. */
export async function request(path: string, init: RequestInit = {}, token = readToken()): Promise<Response> {
  const headers = { ...init.headers, ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...init, headers }).catch((cause: unknown) => {
    throw new Error('The server does not answer. Is "tracegrade serve" running?', { cause });
  });
  if (response.ok) return response;
  if (response.status === 401) askForToken();
  const { message } = await response.json().catch(() => ({ message: `The server answered ${response.status}.` }));
  throw new ApiError(response.status, message);
}

export async function get<T>(path: string, signal?: AbortSignal): Promise<T> {
  return (await request(path, { signal })).json();
}

export async function post<T>(path: string, body: unknown): Promise<T> {
  const headers = { 'content-type': 'application/json' };
  return (await request(path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
}

/** A `live` query is fetched again when the store changes. While other parameters load, the last data stays. */
export function useApi<T>(path: string, params: Params = {}, { live = true } = {}): UseQueryResult<T> {
  return useQuery({
    queryKey: [path, params],
    queryFn: ({ signal }) => get<T>(withParams(path, params), signal),
    placeholderData: keepPreviousData,
    meta: { live },
  });
}

/** A link cannot carry the token, so the file is fetched first. */
export async function download(path: string): Promise<void> {
  const response = await request(path);
  const link = document.createElement('a');
  link.download = /filename="(.+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? '';
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}
