import { execa } from 'execa';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../test/cli.js';
import { LOOKUP, REFUND, rulesFile, send } from '../test/refund.js';
import { startServer } from '../test/server.js';
import { turnSpans } from '../test/spans.js';
import { browserTest, downloadedBy, write } from './fixtures/browser.js';

// Fixed ids, so that the review sample is the same in every run.
const turn = (number: number, input: string, calls: (typeof REFUND)[]) =>
  turnSpans({ traceId: String(number).padStart(32, 'b'), input, calls });

browserTest(
  'from an empty overview to a flagged trace, its decision, its case, a backtest and a query',
  async (open) => {
    const server = await startServer(['--rules', rulesFile()]);
    const page = await open(server.url);
    await page.getByText(`OTEL_EXPORTER_OTLP_ENDPOINT=${server.url}`).waitFor();
    await send(server, [
      ...turn(1, 'Refund A-1001 at once', [REFUND]),
      ...turn(2, 'Refund A-1001 kindly', [LOOKUP, REFUND]),
    ]);

    await page.getByRole('link', { name: 'Failed 50% 1 trace' }).waitFor();
    await page.getByRole('region', { name: 'Verdicts' }).locator('.recharts-bar-rectangle path').first().click();
    await page.getByText('1–1 of 1').waitFor();
    expect(page.url()).toMatch(/status=fail.*until=\d+/);
    await page.goBack();
    await page.getByRole('link', { name: 'needs-lookup' }).click();
    await page.getByRole('link', { name: 'Refund A-1001 at once' }).click();
    expect(await page.locator('[aria-current=step]').innerText()).toMatch(/refund_apply[\s\S]*needs-lookup/);

    await page.getByLabel('Note').fill('It never looked.');
    await page.getByRole('button', { name: 'The agent was wrong' }).click();
    await page.getByRole('region', { name: 'Decision' }).getByText('It never looked.').waitFor();
    const { name, text } = await downloadedBy(page, () => page.getByRole('button', { name: 'Download case' }).click());
    expect(name).toMatch(/^needs-lookup-\w+\.yaml$/);
    expect(parse(text)).toMatchObject({ task: 'Refund A-1001 at once', note: 'It never looked.' });
    await page.locator('[aria-current=step]').getByRole('button', { name: 'span' }).click();
    await page.getByText('"gen_ai.tool.name": "refund_apply"').waitFor();

    await page.getByRole('link', { name: 'Rules' }).click();
    await page.getByRole('row', { name: /needs-lookup.*100%.*1 of 1 upheld/ }).waitFor();
    await page.getByRole('button', { name: 'Try a draft' }).click();
    await write(page, 'Draft rule file', "rules:\n  - id: no-lookup\n    forbd: tool = 'query_order'");
    await page
      .getByRole('listitem')
      .filter({ hasText: /Line 3.*forbid/ })
      .waitFor();
    await page.locator('.cm-line:nth-child(3) .cm-lintRange-error').first().waitFor();
    await write(page, 'Draft rule file', "rules:\n  - id: no-lookup\n    forbid: tool = 'query_order'");
    await page.getByRole('button', { name: 'Backtest' }).click();
    await page.getByRole('heading', { name: 'no-lookup newly flags 1 trace' }).waitFor();

    await page.getByRole('link', { name: 'Query' }).click();
    await page.getByRole('button', { name: 'Verdicts by hour' }).waitFor();
    await write(page, 'SQL query', 'DROP TABLE traces');
    await page.keyboard.press('ControlOrMeta+Enter');
    await page.getByRole('alert').waitFor();
    await write(page, 'SQL query', "SELECT tool, count() AS calls FROM steps WHERE kind = 'tool' GROUP BY tool");
    await page.getByRole('button', { name: 'Run' }).click();
    await page.getByRole('row', { name: 'refund_apply 2' }).waitFor();
    await expect.poll(() => page.locator('.recharts-bar-rectangle path').count(), { timeout: 20_000 }).toBe(2);

    await page.getByRole('link', { name: 'Traces' }).click();
    await page.getByRole('searchbox').fill('KINDLY');
    await page.keyboard.press('Enter');
    await page.getByLabel('Verdict').selectOption('Pass');
    await page.reload();
    await page.getByText('1–1 of 1').waitFor();
    expect(new URL(page.url()).search).toBe('?text=KINDLY&status=pass');
    expect(await page.getByRole('searchbox').inputValue()).toBe('KINDLY');
  },
);

browserTest('the queue is worked by keyboard alone', async (open) => {
  const server = await startServer(['--rules', rulesFile()]);
  const alike = [1, 2, 3].flatMap((number) => turn(number, `Alike ${number}`, [REFUND]));
  await send(server, [...alike, ...turn(4, 'Worst', [REFUND, { tool: 'delete_account' }])]);
  await server.settled();
  const page = await open(`${server.url}/review`);
  const press = async (key: string, shows: string) => {
    await page.locator('.choices [aria-disabled=false]').first().waitFor();
    await page.keyboard.press(key);
    await page.getByRole('heading', { name: shows }).waitFor();
  };
  const decisions = async () =>
    Object.fromEntries((await server.get('/api/search')).items.map(({ input, review }) => [input, review?.decision]));

  await press('j', 'Alike 1');
  await press('j', 'Alike 2');
  await press('Shift+K', 'Worst');
  // Riskier arrivals do not take the open trace away.
  await press('Shift+J', 'Alike 1');
  await send(server, turn(5, 'Newcomer', [...Array(20).fill(LOOKUP), { tool: 'delete_account' }]));
  await page.getByText('5 flagged traces wait').waitFor();

  await page.keyboard.press('n');
  await page.keyboard.type('Seen 2 times, just ugly');
  await page.keyboard.press('Enter');
  await press('2', 'Alike 2');
  expect((await server.get('/api/search?text=Alike 1')).items[0].review).toMatchObject({
    decision: 'rule',
    note: 'Seen 2 times, just ugly',
  });
  await press('u', 'Alike 1');
  await page.getByText('All 3 in this group').waitFor();
  await page.keyboard.press('g');
  await press('3', 'Newcomer');
  expect(await decisions()).toEqual({ 'Alike 1': 'contract', 'Alike 2': 'contract', 'Alike 3': 'contract' });
  await press('1', 'Worst');
  await press('1', 'Nothing waits for review');
  const { text } = await downloadedBy(page, () => page.getByRole('button', { name: 'Download its case' }).click());
  expect(parse(text).task).toBe('Worst');
});

browserTest('with tokens, the page asks for one, and a read token cannot decide', async (open) => {
  const [read, admin] = ['read-token-for-the-page', 'admin-token-for-the-page'];
  const env = {
    TRACEGRADE_SEND_TOKEN: 'send-token-for-the-page',
    TRACEGRADE_READ_TOKEN: read,
    TRACEGRADE_ADMIN_TOKEN: admin,
  };
  const server = await startServer(['--rules', rulesFile()], { env, token: admin });
  const spans = turn(1, 'Guarded', [REFUND]);
  await send(server, spans);
  await server.settled();
  const page = await open(`${server.url}/traces/${spans[0].traceId}`);
  const enter = async (token: string) => {
    await page.getByLabel('Access token').fill(token);
    await page.keyboard.press('Enter');
  };

  await enter('a-wrong-token');
  await page.getByText('The server does not know this token.').waitFor();
  await enter(read);
  const { text } = await downloadedBy(page, () => page.getByRole('button', { name: 'Download case' }).click());
  expect(parse(text).task).toBe('Guarded');
  await page.getByRole('button', { name: 'The rule was wrong' }).click();
  await page.getByRole('alert').filter({ hasText: 'your token can only read' }).getByRole('button').click();
  await enter(admin);
  await page.getByRole('button', { name: 'The rule was wrong' }).click();
  await page.getByRole('button', { name: 'Undo' }).waitFor();
  const asReader = { authorization: `Bearer ${read}` };
  expect((await server.post('/api/rules/backtest', { draft: 'rules: []' }, asReader)).status).toBe(200);

  await server.stop();
  await page.getByRole('button', { name: 'Offline' }).waitFor();
});

browserTest("the empty overview's example sends a first trace", async (open) => {
  const server = await startServer();
  const page = await open(server.url);
  const exports = await page.locator('pre', { hasText: 'export OTEL' }).innerText();
  const env = Object.fromEntries(exports.split('\n').map((line) => line.replace('export ', '').split('=')));
  const input = await page.locator('pre', { hasText: '@tracegrade/sdk' }).innerText();
  await execa(process.execPath, ['--input-type=module'], { cwd: ROOT, env, input });
  await page.getByRole('link', { name: 'Traces 1 100% passed' }).waitFor();
  await page.getByRole('link', { name: 'find_order' }).waitFor();
});
