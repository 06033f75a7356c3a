import { readFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { Client, credentials, Metadata, status } from '@grpc/grpc-js';
import { expect, it, onTestFinished } from 'vitest';
import { startGrpc } from './index.js';

const BODY = readFileSync(new URL('../trace/fixtures/vercel-ai-v7.otlp.pb', import.meta.url));
const EXPORT = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';
const same = (bytes) => bytes;

async function start(options = {}, channel = {}) {
  const [stored, logs] = [[], []];
  const log = { warn: (...line) => logs.push(line), error: (...line) => logs.push(line) };
  const sink = { write: async (evidence) => void stored.push(...evidence) };
  const server = await startGrpc({ host: '127.0.0.1', port: 0, sink, log, ...options });
  onTestFinished(() => server.close());
  const client = new Client(`127.0.0.1:${server.port}`, credentials.createInsecure(), {
    'grpc.enable_http_proxy': 0,
    ...channel,
  });
  onTestFinished(() => client.close());
  const call = (body, headers = {}) =>
    new Promise((resolve) =>
      client.makeUnaryRequest(EXPORT, same, same, body, Metadata.fromHttp2Headers(headers), (error) =>
        resolve(error?.code ?? status.OK),
      ),
    );
  return { server, stored, logs, call };
}

it('stores 200 calls made at once', async () => {
  const { call, stored } = await start();
  expect(new Set(await Promise.all(Array.from({ length: 200 }, () => call(BODY))))).toEqual(new Set([status.OK]));
  expect(stored).toHaveLength(200 * 9);
});

it("takes a message past gRPC's usual 4 MiB, and an empty one", async () => {
  const { call } = await start();
  expect(await call(Buffer.concat(Array(Math.ceil(2 ** 22 / BODY.length) + 1).fill(BODY)))).toBe(status.OK);
  expect(await call(Buffer.alloc(0))).toBe(status.OK);
});

it('answers bad data with INVALID_ARGUMENT', async () => {
  expect(await (await start()).call(BODY.subarray(0, 500))).toBe(status.INVALID_ARGUMENT);
});

it.each([0, 2])('refuses messages over the limit, with compression algorithm %i', async (algorithm) => {
  const { call } = await start({ bodyBytes: 2 ** 16 }, { 'grpc.default_compression_algorithm': algorithm });
  for (let count = 0; count < 6; count++) expect(await call(Buffer.alloc(2 ** 20))).toBe(status.RESOURCE_EXHAUSTED);
  expect(await call(BODY)).toBe(status.OK);
});

it('answers UNAVAILABLE when it cannot store', async () => {
  const { call } = await start({ sink: { write: () => Promise.reject(new Error('down')) } });
  expect(await call(BODY)).toBe(status.UNAVAILABLE);
});

it('pushes back while too much waits, and answers the call in progress before it closes', async () => {
  const gates = [];
  const { call, server } = await start({
    storingBytes: 1000,
    sink: { write: () => new Promise((open) => gates.push(open)) },
  });
  const first = call(BODY);
  await expect.poll(() => gates.length).toBe(1);
  expect(await call(BODY)).toBe(status.UNAVAILABLE);
  const closed = server.close();
  gates[0]();
  expect(await first).toBe(status.OK);
  await closed;
});

it('checks the token, and does not log it', async () => {
  const { call, stored, logs } = await start({ authorize: (header) => header === 'Bearer right' });
  expect(await call(BODY)).toBe(status.UNAUTHENTICATED);
  expect(await call(BODY, { authorization: 'Bearer wrong' })).toBe(status.UNAUTHENTICATED);
  expect(stored).toEqual([]);
  expect(await call(BODY, { authorization: 'Bearer right' })).toBe(status.OK);
  expect(JSON.stringify(logs)).not.toContain('wrong');
});

it('serves others while calls stall in mid-message', async () => {
  const { call, server } = await start();
  const session = connect(`http://127.0.0.1:${server.port}`);
  onTestFinished(() => session.destroy());
  for (let count = 0; count < 8; count++) {
    const stream = session.request({ ':method': 'POST', ':path': EXPORT, 'content-type': 'application/grpc' });
    await new Promise((resolve) => stream.on('error', () => {}).write(Buffer.from([0, 0, 1, 0, 0, 10]), resolve));
  }
  expect(await call(BODY)).toBe(status.OK);
});

it('says when the port is in use', async () => {
  const { server } = await start();
  await expect(start({ port: server.port })).rejects.toThrow(`127.0.0.1:${server.port}: the port is in use`);
});
