import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Webhook as Verifier } from 'standardwebhooks';
import { expect, it } from 'vitest';
import type { Alert } from './alert.js';
import { type AlertFormat, Webhook } from './webhook.js';

const ALERT: Alert = {
  type: 'alert.findings',
  timestamp: '2027-01-31T14:00:00.000Z',
  data: { total: 1, rules: [{ rule: '不退款', traces: 1 }], traces: [], url: 'https://grades.example/traces' },
};

async function post(status: number, format: AlertFormat, secret?: string, credentials = '') {
  const got = { body: '', headers: {} as IncomingHttpHeaders };
  const server = createServer(async (request, response) => {
    Object.assign(got, { body: Buffer.concat(await request.toArray()).toString(), headers: request.headers });
    response.writeHead(status, { 'retry-after': '30', connection: 'close' }).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const address = `http://${credentials}127.0.0.1:${(server.address() as AddressInfo).port}`;
  const refusal = await new Webhook(address, format, secret).post('msg_1', ALERT, new AbortController().signal);
  server.close();
  return { ...got, refusal };
}

it("signs with a plain secret's own bytes", async () => {
  const secret = 'a-plain-secret-of-some-length';
  const { body, headers, refusal } = await post(204, 'json', secret);
  expect(refusal).toBeUndefined();
  expect(new Verifier(secret, { format: 'raw' }).verify(body, headers as never)).toEqual(ALERT);
});

it("posts Slack's format with no secret, and sends an address's credentials as a header", async () => {
  const { body, headers } = await post(200, 'slack', undefined, 'me:p%40ss@');
  expect(JSON.parse(body).text).toBe('1 trace failed: 不退款');
  expect(headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
});

it('passes on how long a busy receiver asks for', async () => {
  expect((await post(429, 'slack')).refusal).toEqual({ reason: 'it answered 429', retryAfterMs: 30_000 });
});
