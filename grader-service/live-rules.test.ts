import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../test/cli.js';
import { metric } from '../test/process.js';
import { gradedEntry, REFUND, RULES, send } from '../test/refund.js';
import { startServer } from '../test/server.js';
import { turnSpans } from '../test/spans.js';

const EVENTUALLY = { timeout: 45_000, interval: 200 };

test('an emptied file in a rules folder leaves the old rules in force, and is reported', async () => {
  const folder = tempFolder({
    'refunds.yaml': RULES,
    'other.yaml': 'rules: [{ id: answers, assert: $exists(output) }]',
  });
  const server = await startServer(['--rules', folder]);
  const statusOfRefund = async () => {
    const spans = turnSpans({ calls: [REFUND] });
    await send(server, spans);
    return (await gradedEntry(server, spans)).verdict.status;
  };
  const { hash } = await server.get('/api/rules');

  writeFileSync(join(folder, 'refunds.yaml'), '');
  const problem = expect.stringMatching(/refunds\.yaml.*has no rules/);
  await expect.poll(() => server.get('/api/rules'), EVENTUALLY).toMatchObject({ hash, problem });
  expect(await statusOfRefund()).toBe('fail');
  expect(server.output()).toContain('the old rules stay in force');
  expect(await metric(server, 'tracegrade_rules_reload_failed')).toBe(1);

  writeFileSync(join(folder, 'refunds.yaml'), 'rules: []');
  await expect.poll(() => server.get('/api/rules'), EVENTUALLY).not.toHaveProperty('problem');
  expect(await statusOfRefund()).toBe('pass');
});
