import { expect, test } from 'vitest';
import { gradedEntry, rulesFile, send } from './refund.js';
import { startServer } from './server.js';
import { turnSpans } from './spans.js';

const RULES = `rules:
  - id: same-code
    severity: hard
    each: tool = 'unlock'
    preceded_by: tool = 'issue_code' and result.password = $step.args.code
`;

test('a value that is masked under one key and bare under another is one value to rules', async () => {
  const server = await startServer(['--rules', rulesFile(RULES)]);
  const issued = { tool: 'issue_code', args: {}, result: { password: 'Zq81xTr4vK77' } };
  const statusWith = async (code: string) => {
    const spans = turnSpans({ calls: [issued, { tool: 'unlock', args: { code } }] });
    await send(server, spans);
    const { verdict, trace } = await gradedEntry(server, spans);
    return [verdict.status, trace.tools[0].result.password.startsWith('masked-')];
  };
  expect(await statusWith('Zq81xTr4vK77')).toEqual(['pass', false]);
  expect(await statusWith('another-code')).toEqual(['fail', true]);
});
