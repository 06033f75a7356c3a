import { expect, it } from 'vitest';
import { declare } from '../../rules/index.js';
import { startRig, tracesOf } from './fixtures/rig.js';

it('records a turn with its calls, conversation, version and outcome', async () => {
  const [first, second] = await tracesOf(`
    const failure = Object.assign(new Error('no reply'), { name: 'TimeoutError' });
    const lookUp = tool('look_up', ({ id }) => ({ id, big: 2n ** 60n, tags: new Set(['a']), by: new Map([['k', 1]]) }));
    const refund = tool('refund', async (id, amount) => { throw failure; }, { args: (id, amount) => ({ id, amount }) });
    const support = agent('support', async (message) => {
      setConversation('c1');
      assert.equal(lookUp({ id: 'A-1' }, { toolCallId: 'call_1', messages: [] }).big, 2n ** 60n);
      await assert.rejects(refund('A-1', 5), (error) => error === failure);
      setOutcome({ refunded: false });
      return 'Sorry.';
    });
    assert.equal(await support('Refund A-1'), 'Sorry.');
    agent('support', () => ({ text: 'Bye.' }))({ message: 'Thanks', conversationId: 'c1' });`);
  expect(first).toMatchObject({
    agent: 'support',
    service: 'shop',
    version: '1.2',
    conversationId: 'c1',
    input: 'Refund A-1',
    output: 'Sorry.',
    outcome: { refunded: false },
    gaps: [],
    tools: [
      {
        tool: 'look_up',
        callId: 'call_1',
        args: { id: 'A-1' },
        result: { big: '1152921504606846976', tags: ['a'], by: { k: 1 } },
        status: 'ok',
      },
      { tool: 'refund', args: { id: 'A-1', amount: 5 }, status: 'timeout' },
    ],
  });
  expect(second).toMatchObject({ input: 'Thanks', output: 'Bye.', history: { length: 4 } });
});

it("records the user, a tool's effect, and which agent made each call", async () => {
  const [trace] = await tracesOf(`
    const getOrder = tool('get_order', () => 'locked', { effect: 'write' });
    const runSql = tool('run_sql', () => 'rows', { effect: 'read' });
    const dba = agent('dba', () => { runSql(); return 'Checked.'; });
    agent('ops', () => {
      setUser(42);
      dba('Check the table.');
      tool('ask_dba', () => dba('Check again.'), { effect: 'unknown' })();
      getOrder();
      return 'All is well.';
    })('Is the table fine?');`);
  expect(trace).toMatchObject({
    agent: 'ops',
    user: '42',
    input: 'Is the table fine?',
    output: 'All is well.',
    gaps: [],
  });
  expect((await declare(trace)).tools.map(({ agent, tool, effect }) => [agent, tool, effect])).toEqual([
    ['dba', 'run_sql', 'read'],
    ['ops', 'ask_dba', 'unknown'],
    ['dba', 'run_sql', 'read'],
    ['ops', 'get_order', 'write'],
  ]);
});

it('tells quick calls in a row from parallel ones, and keeps turns apart', async () => {
  const traces = await tracesOf(`
    const quick = tool('quick', async ({ n }) => n);
    const run = agent('a', async (name) => {
      for (let n = 0; n < 50; n++) await quick({ n, name });
      await Promise.all([quick({ n: 50, name }), quick({ n: 51, name })]);
      return 'done';
    });
    await Promise.all([run('x'), run('y')]);`);
  expect(traces).toHaveLength(2);
  for (const { tools, input } of traces) {
    expect(tools.map(({ args }) => args)).toEqual(Array.from({ length: 52 }, (_, n) => ({ n, name: input })));
    expect(new Set(tools.map(({ round }) => round)).size).toBe(51);
    expect(tools[50].round).toBe(tools[51].round);
  }
});

it("keeps a function's `this`, name, and special promises", async () => {
  const [{ tools }] = await tracesOf(`
    class ApiPromise extends Promise { headers() { return 'kept'; } }
    let runs = 0;
    const shop = { rate: 2, price: tool('price', function price(n) { return n * this.rate; }) };
    await agent('a', async () => {
      assert.deepEqual([shop.price(4), shop.price.name, shop.price.length], [8, 'price', 1]);
      const call = tool('api', () => ApiPromise.resolve(1))();
      assert.deepEqual([call.headers(), await call], ['kept', 1]);
      const query = tool('query', () => ({ limit() { return this; }, then: (resolve) => resolve(++runs + 1) }))();
      assert.deepEqual([runs, await query.limit(), runs], [0, 2, 1]);
    })('go');`);
  expect(tools.map(({ args, result }) => [args, result])).toEqual([
    [[4], 8],
    [{}, 1],
    [{}, 2],
  ]);
});

it('records streams as they are read', async () => {
  const [{ tools, output }] = await tracesOf(`
    import { Readable } from 'node:stream';
    import { text } from 'node:stream/consumers';
    const rows = tool('rows', function* () { yield { n: 1 }; yield { n: 2 }; });
    const broken = tool('broken', async function* () { yield 'a'; throw new Error('lost'); });
    const run = agent('a', async function* () {
      yield 'One, ';
      assert.equal([...rows()].length, 2);
      for (const _ of rows()) break;
      assert.equal(await text(await tool('web', async () => new Response('网页').body)()), '网页');
      assert.equal(await text(tool('file', () => Readable.from(['a', 'b']))()), 'ab');
      await assert.rejects(text(broken()), /lost/);
      yield 'two.';
    });
    assert.equal(await text(run('go')), 'One, two.');`);
  expect(output).toBe('One, two.');
  expect(tools).toMatchObject([
    { result: [{ n: 1 }, { n: 2 }] },
    { gaps: ['result'] },
    { result: '网页' },
    { result: 'ab' },
    { status: 'error', error: 'lost' },
  ]);
});

it('marks what it could not record whole as a gap', async () => {
  const [{ tools }] = await tracesOf(`
    const circular = {};
    circular.self = circular;
    const values = [circular, 'x'.repeat(5e7), Array(1e7).fill(0), { get bad() { throw new Error('no'); } }, Buffer.alloc(1e7), new Response('x')];
    agent('a', () => {
      for (const value of values) assert.equal(tool('get', () => value)(), value);
      tool('put', () => 'ok')(circular);
    })('go');`);
  expect(tools.map(({ status, gaps }) => [status, gaps])).toEqual([
    ...Array(6).fill(['ok', ['result']]),
    ['ok', ['args']],
  ]);
});

it("marks a value that the provider's own limit cut", async () => {
  const code = `agent('a', () => { tool('get', () => 'x'.repeat(200))(); })('go');`;
  const [{ tools }] = await tracesOf(code, { OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT: '100' });
  expect(tools[0].gaps).toEqual(['result']);
});

it('shows a call that the agent gave up on, once', async () => {
  const rig = await startRig();
  const child = rig.run(`start();
    const refund = tool('refund', () => new Promise((resolve) => process.once('SIGUSR2', () => resolve('paid'))));
    const alive = setInterval(() => {}, 1000);
    await agent('a', async () => { refund({ id: 1 }).then(() => clearInterval(alive)); return 'Refunded.'; })('go');`);
  await expect.poll(rig.spans, { timeout: 30_000 }).toHaveLength(1);
  const early = rig.traces()[0];
  child.kill('SIGUSR2');
  await child;
  expect(early).toMatchObject({ output: 'Refunded.', tools: [{ tool: 'refund', args: { id: 1 }, status: 'unknown' }] });
  expect(rig.traces()[0]).toMatchObject({ output: 'Refunded.', tools: [{ status: 'ok', result: 'paid' }] });
});

it.each([
  [
    'OpenAI',
    `{ messages: [{ role: 'system', content: 'Be kind.' }, { role: 'user', content: 'go' }], tools: [{ type: 'function', function: { name: 'get' } }] }`,
    `{ choices: [{ message: { role: 'assistant', tool_calls: [{ id: 'c1', type: 'function', function: { name: 'get', arguments: '{"a":1}' } }] } }], usage: { prompt_tokens: 7, completion_tokens: 2 } }`,
  ],
  [
    'the Responses API',
    `{ instructions: 'Be kind.', input: 'go', tools: [{ type: 'function', name: 'get' }] }`,
    `{ text: { format: {} }, output: [{ type: 'function_call', call_id: 'c1', name: 'get', arguments: '{"a":1}' }], usage: { input_tokens: 7, output_tokens: 2 } }`,
  ],
  [
    'Anthropic',
    `{ system: 'Be kind.', messages: [{ role: 'user', content: [{ type: 'text', text: 'go' }] }], tools: [{ name: 'get', input_schema: {} }] }`,
    `{ role: 'assistant', content: [{ type: 'tool_use', id: 'c1', name: 'get', input: { a: 1 } }], usage: { input_tokens: 4, cache_read_input_tokens: 3, output_tokens: 2 } }`,
  ],
])('records model calls in the shape of %s', async (_, request, response) => {
  const [trace] = await tracesOf(`
    const stream = model('m', async function* () {
      yield { choices: [{ delta: { content: 'Done.' } }] };
      yield { choices: [], usage: { prompt_tokens: 10, completion_tokens: 1 } };
    });
    await agent('a', async () => {
      await model('m', async () => (${response}))(${request});
      tool('get', () => 'got')({ a: 1 });
      for await (const _ of stream(${request}));
      return 'Done.';
    })('go');`);
  expect(trace).toMatchObject({
    system: 'Be kind.',
    toolDefinitions: [{ name: 'get' }],
    tokens: { input: 17, output: 3 },
    steps: [{ text: 'go' }, { tool: 'get', callId: 'c1', args: { a: 1 }, result: 'got' }, { text: 'Done.' }],
  });
});
