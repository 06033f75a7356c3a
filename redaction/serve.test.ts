import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli, tempFolder } from '../test/cli.js';
import { REFUND, rulesFile, send } from '../test/refund.js';
import { startServer } from '../test/server.js';
import { turnSpans } from '../test/spans.js';
import { PRINTED } from './fixtures/printed.js';
import { TOKEN } from './fixtures/samples.js';

const PASSWORD = 'Fake4Test9x';
const SECRET = new RegExp(`${PASSWORD}|${TOKEN}`);

test('no secret reaches the store or an exported case', async () => {
  const server = await startServer(['--rules', rulesFile()]);
  const results = JSON.parse(
    JSON.stringify(Object.values(PRINTED).flat()).replaceAll('§', PASSWORD).replaceAll('¶', TOKEN),
  );
  const calls = results.map((result, at) => ({ tool: `read_${at}`, result }));
  const spans = turnSpans({ calls: [...calls, REFUND] });
  spans[0].attributes.push({ key: 'http.request.body', value: { bytesValue: btoa(`password=${PASSWORD}`) } });
  await send(server, spans);
  await server.settled();
  const { traceId } = spans[0];
  await server.post(`/api/traces/${traceId}/review`, { decision: 'agent', note: `It used password=${PASSWORD}` });

  const out = tempFolder();
  await runCli(['cases', 'export', traceId, '--url', server.url, '--out', out]);
  const exported = readdirSync(out).map((file) => readFileSync(join(out, file), 'utf8'));
  const stored = await Promise.all([`/api/traces/${traceId}`, `/api/traces/${traceId}/spans`].map(server.get));
  expect(exported.join()).toContain('It used password=masked-');
  expect(JSON.stringify(stored)).toContain('"http.request.body":"password=masked-');
  expect(JSON.stringify([stored, exported])).not.toMatch(SECRET);
});
