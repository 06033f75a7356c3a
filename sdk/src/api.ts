import { otlpVariable } from './exporter.js';
import { settings } from './settings.js';

const DEFAULT_URL = 'http://localhost:4318';

/** Where the server's API is: at `TRACEGRADE_URL`, else where spans go, since one port serves both. */
export function apiDestination(): { url: string; headers: Record<string, string> } {
  const { TRACEGRADE_URL, TRACEGRADE_TOKEN } = process.env;
  // Spans then go elsewhere, and the headers that they carry may be the keys to another service.
  if (TRACEGRADE_URL) return { url: baseOf(TRACEGRADE_URL), headers: bearer(TRACEGRADE_TOKEN || settings.token) };
  if (otlpVariable('PROTOCOL') === 'grpc') {
    throw new Error("spans go over gRPC, so set TRACEGRADE_URL to the server's HTTP address.");
  }
  return {
    url: baseOf(settings.endpoint ?? otlpVariable('ENDPOINT') ?? DEFAULT_URL),
    headers: { ...bearer(settings.token), ...otlpHeaders() },
  };
}

export function baseOf(endpoint: string): string {
  return endpoint.replace(/(?:\/v1\/traces)?\/?$/, '');
}

function bearer(token: string | undefined): Record<string, string> {
  return token ? { authorization: `Bearer ${token}` } : {};
}

function otlpHeaders(): Record<string, string> {
  const pairs = (otlpVariable('HEADERS') ?? '').matchAll(/([^,=\s]+)\s*=([^,]*)/g);
  return Object.fromEntries(
    Array.from(pairs, ([, name = '', value = '']) => [name.toLowerCase(), decodeURIComponent(value.trim())]),
  );
}
