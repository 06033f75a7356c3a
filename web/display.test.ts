import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import axe from 'axe-core';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { runCli } from '../test/cli.js';
import { importRecords, OPS_RECORD } from '../test/ops-record.js';
import { LOOKUP, REFUND, RULES, rulesFile, send } from '../test/refund.js';
import { type ServerProcess, startServer } from '../test/server.js';
import { turnSpans } from '../test/spans.js';
import { browserTest } from './fixtures/browser.js';

const markup = (where: string) => `<img class=injected src=${where}><script>throw 1</script>`;
const ECHO = `  - { id: echo, severity: hard, forbid: "$contains(tool, '<')", message: "Called {{ tool }}" }\n`;
const marked = turnSpans({
  input: markup('prompt'),
  calls: [REFUND, { tool: markup('tool'), args: { [markup('key')]: 1 }, result: markup('result') }],
  answer: `${markup('answer')} ${'unbroken'.repeat(60)}`,
});
const markedPath = `/traces/${marked[0].traceId}`;
const ODD_IDS = ['runs/2027.01/a.json', '100%2F ?#&', '订单 7'];
const SQL = `/query#${new URLSearchParams({ sql: "SELECT tool, count() AS calls FROM steps WHERE kind = 'tool' GROUP BY tool" })}`;

let server: ServerProcess;
beforeAll(async () => {
  server = await startServer(['--rules', rulesFile(RULES + ECHO)]);
  await send(server, marked);
  const records = ODD_IDS.map((id) =>
    JSON.stringify({ case_id: id, task: `Task of ${id}`, trace: [], answer: 'Done.' }),
  );
  await runCli(['import', '-', '--url', server.url], { input: records.join('\n') });
  await importRecords(server, [OPS_RECORD]);
  await server.post(`/api${markedPath}/scores`, { name: markup('score'), value: 1, comment: markup('comment') });
  await server.settled();
});

browserTest('markup in a prompt, a tool name or a result shows as text', async (open) => {
  const page = await open(server.url);
  const shown = {
    '/': ['tool'],
    '/traces': ['prompt'],
    [markedPath]: ['prompt', 'tool', 'key', 'result', 'answer', 'score', 'comment'],
    '/review': ['prompt', 'tool', 'result'],
    [SQL]: ['tool'],
  };
  for (const [path, places] of Object.entries(shown)) {
    await page.goto(server.url + path);
    for (const place of places) await page.getByText(markup(place)).filter({ visible: true }).first().waitFor();
    expect(await page.locator('.injected').count()).toBe(0);
  }
});

browserTest('a trace is found by environment, user and model, and shows who acted and approved', async (open) => {
  const page = await open(`${server.url}/traces`);
  for (const [name, label] of Object.entries({ Environment: 'prod', User: 'user-7', Model: 'house-large' })) {
    await page.getByRole('combobox', { name }).selectOption({ label });
    await page.getByRole('combobox', { name }).and(page.locator('[data-set=true]')).waitFor();
  }
  await page.getByText('1 trace', { exact: true }).waitFor();
  await page.getByRole('link', { name: OPS_RECORD.task }).click();
  await page.getByText('waiting for approval').waitFor();
  const texts = async (selector: string) =>
    (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
  expect(await texts('[data-kind=tool] .body > .row')).toEqual([
    'list_tables by dba',
    'delete_pod approved by ana error',
    'delete_pod approved by ana',
    'delete_pod denied by ben',
    'delete_pod waiting for approval',
  ]);
  expect(await texts('.step .badge[data-tone=fail]')).toEqual(['error']);
  expect(await texts('.facts li')).toEqual(expect.arrayContaining(['prod', 'user user-7', '$0.25']));
  expect(await texts('.note[data-tone=fail]')).toEqual(['The run ended with an error 429 Rate limit reached']);
  expect(await texts('aside .pairs > div')).toEqual(
    expect.arrayContaining([
      'accuracy 0.4 Missed a pod',
      'helpful false',
      'house-large us · 2 calls · 1,000 tokens in (200 cached) · 100 out · $0.25',
    ]),
  );
});

browserTest('a link to a trace works whatever is in its id', async (open) => {
  const page = await open(`${server.url}/traces/${ODD_IDS[0]}`);
  await page.getByRole('heading', { name: `Task of ${ODD_IDS[0]}` }).waitFor();
  for (const id of ODD_IDS) {
    await page.getByRole('link', { name: 'Traces', exact: true }).click();
    await page.getByRole('link', { name: `Task of ${id}` }).click();
    await page.getByRole('heading', { name: `Task of ${id}` }).waitFor();
    await page.reload();
    await page.getByRole('heading', { name: `Task of ${id}` }).waitFor();
  }
  await page.goto(`${server.url}/traces/nothing`);
  await page.getByText('No trace with the id "nothing" is stored.').waitFor();
});

browserTest("the page works under a proxy's path", async (open) => {
  const proxy = createServer((incoming, reply) => {
    const { url = '', method, headers } = incoming;
    if (!url.startsWith('/tools/grader/')) return reply.writeHead(404).end();
    const onward = request(server.url + url.slice('/tools/grader'.length), { method, headers }, (answer) =>
      answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => reply.destroy()));
  });
  await new Promise((listening) => proxy.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void proxy.close());
  const page = await open(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}/tools/grader${markedPath}`);
  await page.getByRole('heading', { name: '2 findings' }).waitFor();
  await page.getByRole('link', { name: 'Overview' }).click();
  await page.getByRole('link', { name: 'needs-lookup' }).waitFor();
  await page.reload();
  await page.getByRole('link', { name: 'needs-lookup' }).waitFor();
});

for (const [colorScheme, width] of [
  ['light', 1280],
  ['dark', 360],
] as const) {
  browserTest(`every page is accessible and fits the window: ${colorScheme}, ${width} pixels`, async (open) => {
    const page = await open(server.url, { colorScheme, viewport: { width, height: 800 } });
    const ready = {
      '/': '.recharts-bar',
      '/traces': 'tbody',
      [markedPath]: '.step',
      '/traces/ops': '.step',
      '/review': '.step',
      '/rules': 'tbody',
      '/rules?view=draft': '.cm-line',
      [SQL]: '.recharts-bar',
    };
    const faults = [];
    for (const [path, selector] of Object.entries(ready)) {
      await page.goto(server.url + path);
      await page.locator(selector).first().waitFor();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ preload: false })');
      faults.push(...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${path} ${id} ${html}`)));
      if (await page.evaluate('document.documentElement.scrollWidth > innerWidth')) faults.push(`${path} is too wide`);
    }
    expect(faults).toEqual([]);
  });
}

browserTest('a 5,000-step trace opens at its finding, with only the nearby steps in the page', async (open) => {
  const calls = Array.from({ length: 4998 }, (_, index) => (index === 3999 ? { tool: 'delete_account' } : LOOKUP));
  const spans = turnSpans({ calls });
  await send(server, spans);
  await server.settled();
  const page = await open(`${server.url}/traces/${spans[0].traceId}?rule=never-delete`);
  const isOnScreen = (selector: string) => () =>
    page
      .locator(selector)
      .evaluate((step) => step.getBoundingClientRect().top > 0 && step.getBoundingClientRect().bottom < 800);
  await expect.poll(isOnScreen('[aria-current=step]'), { timeout: 30_000 }).toBe(true);
  expect(await page.locator('[aria-current=step]').innerText()).toMatch(/^4000\s+delete_account/);
  expect(await page.locator('.step').count()).toBeLessThan(50);
  await page.evaluate('scrollTo(0, document.body.scrollHeight)');
  await page.locator('[aria-posinset="5000"]').getByText('Noted.').waitFor();
  await page.keyboard.press('f');
  await expect.poll(isOnScreen('[aria-current=step]'), { timeout: 30_000 }).toBe(true);
});

browserTest('a hidden page asks the server for nothing', async (open) => {
  const page = await open(server.url);
  await page.clock.install();
  await page.reload();
  await page.getByRole('link', { name: 'needs-lookup' }).waitFor();
  await page.waitForLoadState('networkidle');
  const show = (state: string) =>
    page.evaluate(`Object.defineProperty(document, 'visibilityState', { value: '${state}', configurable: true });
      document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))`);
  await show('hidden');
  const asked: string[] = [];
  page.on('request', (sent) => asked.push(sent.url()));
  await page.clock.runFor(180_000);
  expect(asked).toEqual([]);
  await Promise.all([page.waitForRequest(/api\/revision/), show('visible')]);
});
