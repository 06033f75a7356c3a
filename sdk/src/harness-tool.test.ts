import { expect, it } from 'vitest';
import { startRig } from './fixtures/rig.js';

const TRACE_ID = '0af7651916cd43dd8448eb211c80319c';

/** Runs `code` as a trial, against a harness that gives `reply` and notes each request. */
async function trial(code, reply, input = '') {
  const requests = [];
  const rig = await startRig((app) =>
    app.post('/tools/*', async ({ params, body }) => {
      requests.push([params['*'], body]);
      return reply(params['*']);
    }),
  );
  const env = { TRACEGRADE_TOOLS_URL: `${rig.url}/tools`, TRACEPARENT: `00-${TRACE_ID}-b7ad6b7169203331-01` };
  const { exitCode, stdout, stderr } = await rig.run(`start();${code}`, { env, input });
  expect([exitCode, stderr]).toEqual([0, '']);
  return { stdout, requests, traces: rig.traces() };
}

it('answers a task with the harness in place of every kind of tool', async () => {
  const { stdout, requests, traces } = await trial(
    `const real = () => assert.fail('the real tool ran');
    const run = agent('a', async function* ({ task, history }) {
      assert.equal(tool('sync', real)({ n: 1 }).amount, 5);
      assert.deepEqual(JSON.parse(await tool('async', async () => real())({ n: 2 })), { amount: 5 });
      await tool('promise', real, { returnsPromise: true })({ n: 3 }).then(({ amount }) => assert.equal(amount, 5));
      for await (const { amount } of tool('stream', async function* () { real(); })({ n: 4 })) assert.equal(amount, 5);
      assert.throws(() => tool('fails', real)({ n: 5 }), { message: 'timed out' });
      yield* [task, ' ', history[0].content, ' ', String(isTrial)];
    });
    await answerTask(run);`,
    (tool) => (tool === 'fails' ? { error: 'timed out' } : { result: { amount: 5 } }),
    JSON.stringify({ task: 'now', history: [{ role: 'user', content: 'before' }], tools: [] }),
  );
  expect(stdout).toBe('now before true');
  expect(requests).toEqual(['sync', 'async', 'promise', 'stream', 'fails'].map((tool, i) => [tool, { n: i + 1 }]));
  expect(traces).toMatchObject([{ id: TRACE_ID, input: 'now', tools: { length: 5 } }]);
});

it('asks the harness only for the calls that are approved', async () => {
  const { requests, traces } = await trial(
    `const pay = tool('pay', async () => assert.fail('the real tool ran'), { approval: async ({ n }) => n === 1 });
    await agent('a', async () => {
      assert.equal(await pay({ n: 1 }), 'paid');
      await assert.rejects(pay({ n: 2 }), ApprovalError);
    })('go');`,
    () => ({ result: 'paid' }),
  );
  expect(requests).toEqual([['pay', { n: 1 }]]);
  expect(traces[0].tools.map(({ status }) => status)).toEqual(['ok', 'denied']);
});

it('runs the real tool when the harness records, and reports what it gave', async () => {
  const { requests } = await trial(
    `assert.equal(tool('sync', ({ n }) => n + 1)({ n: 1 }), 2);
    await assert.rejects(tool('async', async () => { throw new RangeError('no'); })(), RangeError);
    assert.deepEqual([...tool('rows', function* () { yield 1; yield 2; })()], [1, 2]);`,
    () => ({ passthrough: true, id: 'r1' }),
  );
  expect(requests.filter(([path]) => path.endsWith('/recorded'))).toEqual([
    ['sync/recorded', { id: 'r1', result: 2 }],
    ['async/recorded', { id: 'r1', error: 'no' }],
    ['rows/recorded', { id: 'r1', result: [1, 2] }],
  ]);
});
