import { request } from 'node:http';
import { Metadata } from '@grpc/grpc-js';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-grpc';
import { beforeAll, describe, expect, test } from 'vitest';
import { runCli, tempFolder } from '../test/cli.js';
import { LOOKUP } from '../test/refund.js';
import { type ServerProcess, startServer } from '../test/server.js';
import { otlpRequest, turnSpans } from '../test/spans.js';
import { Access } from './access.js';

const [SEND, READ, ADMIN] = ['send', 'read', 'admin'].map((name) => `${name}-0123456789abcdef`);
const TOKENS = { TRACEGRADE_SEND_TOKEN: SEND, TRACEGRADE_READ_TOKEN: READ, TRACEGRADE_ADMIN_TOKEN: ADMIN };
const ALL = ['send', 'read', 'change'];

// `fetch` will not send another Host.
function statusOf(server: ServerProcess, method: string, path: string, headers = {}, body = '{}') {
  return new Promise((resolve, reject) => {
    request(server.url + path, { method, headers: { 'content-type': 'application/json', ...headers } }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on('error', reject)
      .end(method === 'POST' ? body : undefined);
  });
}

test.each(['0.0.0.0', '::', '192.0.2.1', 'example.com'])('%s is refused without tokens', (host) => {
  expect(() => new Access(host, ALL, {})).toThrow(/SEND_TOKEN, TRACEGRADE_READ_TOKEN, TRACEGRADE_ADMIN_TOKEN/);
  expect(new Access(host, ALL, TOKENS).hasTokens).toBe(true);
});

test('serve will not start on an open address without tokens', async () => {
  const { exitCode, stderr } = await runCli(['serve', '--host', '0.0.0.0', '--data', tempFolder()]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('TRACEGRADE_SEND_TOKEN')]);
});

test.each([
  [{ TRACEGRADE_READ_TOKEN: '' }, /not all/],
  [{ TRACEGRADE_READ_TOKEN: 'short' }, /at least 16/],
  [{ TRACEGRADE_READ_TOKEN: ADMIN }, /its own/],
])('tokens that would mislead are refused: %o', (change, message) => {
  expect(() => new Access('127.0.0.1', ALL, { ...TOKENS, ...change })).toThrow(message);
});

describe('without tokens', () => {
  let server: ServerProcess;
  beforeAll(async () => {
    server = await startServer();
  });

  test('it listens on loopback', () => {
    expect(server.output()).toMatch(/ready at http:\/\/127\.0\.0\.1:.*gRPC +127\.0\.0\.1:/s);
  });

  test.each([
    ['GET', '/api/stats'],
    ['GET', '/metrics'],
    ['POST', '/v1/traces'],
    ['POST', '/api/regrade'],
  ])('a web page elsewhere cannot %s %s', async (method, path) => {
    for (const headers of [
      { host: 'rebound.example' },
      { host: '127.0.0.1.rebound.example' },
      { origin: 'https://elsewhere.example' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
    ]) {
      expect(await statusOf(server, method, path, headers), JSON.stringify(headers)).toBe(403);
    }
    expect(await statusOf(server, method, path, { origin: server.url })).toBe(200);
    expect(await statusOf(server, method, path, { host: 'localhost:4318' })).toBe(200);
  });
});

describe('with tokens', () => {
  let server: ServerProcess;
  beforeAll(async () => {
    const args = ['--public-url', 'https://grades.example', '--log-level', 'debug'];
    server = await startServer(args, { env: TOKENS, token: ADMIN });
  });
  const bearer = (token?: string) => (token ? { authorization: `Bearer ${token}` } : {});
  const mayUse = async (method, path) => {
    const allowed = [];
    for (const [name, token] of Object.entries({ none: undefined, wrong: 'x', send: SEND, read: READ, admin: ADMIN })) {
      if (![401, 403].includes(await statusOf(server, method, path, bearer(token)))) allowed.push(name);
    }
    return allowed.join();
  };

  test('every route asks for the right token', async () => {
    const { paths } = await server.get('/api/openapi.json');
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/{\w+}/g, 'x')}`),
    );
    expect(routes.length).toBeGreaterThan(15);
    const sending = [
      '/v1/traces',
      '/v1/logs',
      '/v1/metrics',
      '/api/public/otel/v1/traces',
      '/api/traces/x/outcome',
      '/api/traces/x/scores',
    ];
    const expected = (route: string) => {
      if (sending.includes(route.slice(5))) return 'send,admin';
      if (route === 'GET /api/backup') return 'admin';
      return /^GET|query$|backtest$|search$/.test(route) ? 'read,admin' : 'admin';
    };
    for (const route of new Set([...routes, 'GET /metrics', ...sending.map((path) => `POST ${path}`)])) {
      expect(await mayUse(...route.split(' ')), route).toBe(expected(route));
    }
  });

  test.each(['/healthz', '/readyz', '/'])('%s holds no data and is open', async (path) => {
    expect(await mayUse('GET', path)).toBe('none,wrong,send,read,admin');
  });

  test("Basic credentials work, and only the page's own origin", async () => {
    const basic = { authorization: `Basic ${btoa(`pk:${SEND}`)}` };
    expect(await statusOf(server, 'POST', '/api/public/otel/v1/traces', basic)).toBe(200);
    expect(await statusOf(server, 'GET', '/api/stats', { ...bearer(READ), origin: 'https://grades.example' })).toBe(
      200,
    );
    expect(await statusOf(server, 'GET', '/api/stats', { ...bearer(READ), origin: 'https://other.example' })).toBe(403);
  });

  test('gRPC needs a token that can send', async () => {
    const exports = (token: string) => {
      const metadata = new Metadata();
      metadata.set('authorization', `Bearer ${token}`);
      const exporter = new OTLPTraceExporter({ url: `http://127.0.0.1:${server.grpcPort}`, metadata });
      return new Promise((resolve) => exporter.export([], ({ code }) => resolve(code === 0)));
    };
    expect([await exports(SEND), await exports(READ), await exports('')]).toEqual([true, false, false]);
  });

  test('the CLI sends TRACEGRADE_TOKEN, and names it when it is missing', async () => {
    const args = ['traces', '--url', server.url];
    expect((await runCli(args)).stderr).toContain('TRACEGRADE_TOKEN');
    expect((await runCli(args, { env: { TRACEGRADE_TOKEN: READ } })).exitCode).toBe(0);
  });

  test('no token or trace content reaches the log', async () => {
    const content = 'private-words';
    const spans = turnSpans({ input: content, calls: [{ ...LOOKUP, error: content }], answer: content });
    await server.post('/v1/traces', otlpRequest([...spans, { ...spans[0], name: content, spanId: content }]));
    for (const path of ['/v1/traces', '/api/import', '/api/query']) await server.post(path, `{"${content}`);
    await server.post('/api/query', { sql: `SELECT '${content}' FROM nowhere` });
    await statusOf(server, 'GET', `/api/nothing?text=${content}`, bearer(READ));
    await statusOf(server, 'GET', `/api/traces?text=${content}`, bearer(content));
    await server.settled();
    await server.stop();
    expect(server.output()).toContain('Rejected part');
    expect(server.output()).not.toMatch(/private-words|0123456789abcdef/);
  });
});
