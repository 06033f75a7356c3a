import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { startRig } from './fixtures/rig.js';

const examples = ['../README.md', '../../docs/instrumenting.md'].flatMap((page) =>
  [...readFileSync(new URL(page, import.meta.url), 'utf8').matchAll(/```js\n(.*?)```/gs)].map(([, code], i) => [
    page,
    i + 1,
    code,
  ]),
);

it.each(examples)('runs %s, example %i', async (_page, _number, code) => {
  const rig = await startRig((app) => app.post('/api/traces/:id/scores', async () => ({})));
  const { stdout, stderr } = await rig.node(['--input-type=module', '--eval', code], {
    input: '{"task":"Where is A-1001?"}',
  });
  expect(stderr).toBe('');
  const pause = { gaps: [], tools: [{ status: 'waiting' }] };
  expect(rig.traces()).toMatchObject([
    ...(code.includes("'waiting'") ? [pause] : []),
    { output: stdout, gaps: [], tools: [{ args: { order_id: 'A-1001' }, status: 'ok' }] },
  ]);
});
