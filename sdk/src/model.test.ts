import { expect, it } from 'vitest';
import { declare, grade, loadRules } from '../../rules/index.js';
import { tracesOf } from './fixtures/rig.js';

const CHAT_USAGE = { prompt_tokens: 1000, prompt_tokens_details: { cached_tokens: 600 }, completion_tokens: 50 };
const RESPONSE = {
  object: 'response',
  output: [],
  usage: { input_tokens: 1000, input_tokens_details: { cached_tokens: 600 }, output_tokens: 50 },
};
const MESSAGE = {
  type: 'message',
  role: 'assistant',
  content: [],
  stop_reason: null,
  usage: { input_tokens: 300, cache_read_input_tokens: 600, cache_creation_input_tokens: 100, output_tokens: 50 },
};
const CHAT = { object: 'chat.completion', choices: [{ message: { role: 'assistant' } }], usage: CHAT_USAGE };

/** A reply, or the chunks of one, with what is read from it besides the counts that all of them share. */
const REPLIES = [
  [CHAT, { provider: 'openai' }],
  [RESPONSE, { provider: 'openai' }],
  [MESSAGE, { provider: 'anthropic', cacheWritten: 100 }],
  [[{ object: 'chat.completion.chunk', usage: null }, { usage: CHAT_USAGE }], { provider: 'openai' }],
  [[{ type: 'response.completed', response: RESPONSE }], { provider: 'openai' }],
  [
    [
      { type: 'message_start', message: { ...MESSAGE, usage: { ...MESSAGE.usage, output_tokens: 1 } } },
      { type: 'message_delta', usage: { input_tokens: null, cache_read_input_tokens: null, output_tokens: 50 } },
    ],
    { provider: 'anthropic', cacheWritten: 100 },
  ],
  // A gateway gives both spellings, and its input already includes the cache.
  [{ ...CHAT, usage: { ...CHAT_USAGE, cache_read_input_tokens: 600 } }, { provider: 'openai' }],
  [
    {
      text: '',
      usage: {
        inputTokens: 1000,
        inputTokenDetails: { cacheReadTokens: 600, cacheWriteTokens: 100 },
        outputTokens: 50,
      },
    },
    { cacheWritten: 100 },
  ],
];

it('reads the provider and the cached tokens of replies and streams', async () => {
  const traces = await tracesOf(`
    for (const reply of ${JSON.stringify(REPLIES.map(([reply]) => reply))}) {
      await agent('a', async () => {
        if (!Array.isArray(reply)) await model('m', async () => reply)('go');
        else for await (const _ of model('m', async function* () { yield* reply; })('go'));
      })('go');
      await sleep(2);
    }`);
  expect(traces.map(({ usage }) => usage)).toEqual(
    REPLIES.map(([, read]) => [{ model: 'm', calls: 1, input: 1000, cached: 600, output: 50, ...read }]),
  );
});

it('gives a cost that prices cached tokens apart, and keeps a provider that was named', async () => {
  const [trace] = await tracesOf(`
    await agent('a', async () => {
      await model('gpt-4.1', async () => (${JSON.stringify(CHAT)}), { provider: 'azure' })('go');
    })('go');`);
  const { models, cost } = await declare(trace);
  expect(models).toMatchObject([{ model: 'gpt-4.1', provider: 'azure', input: 1000, cached: 600, output: 50 }]);
  expect(cost).toBeCloseTo((400 * 2 + 600 * 0.5 + 50 * 8) / 1e6, 9);
});

it("records the error that ends a run, with the status of a provider's error only", async () => {
  const traces = await tracesOf(`
    const refuse = (fields) => async () => { throw Object.assign(new Error('Not now.'), fields); };
    const runs = {
      direct: model('m', refuse({ status: 429 })),
      nested: tool('ask_dba', agent('dba', model('m', refuse({ statusCode: 503 })))),
      own: refuse({ status: 503 }),
      caught: (text) => model('m', refuse({ status: 429 }))(text).catch(() => 'Try later.'),
    };
    for (const [name, run] of Object.entries(runs)) await agent(name, run)('go').catch(() => {});`);
  expect(Object.fromEntries(traces.map(({ agent, error }) => [agent, error]))).toEqual({
    direct: 'Not now. (HTTP 429)',
    nested: 'Not now. (HTTP 503)',
    own: 'Not now.',
  });
  const direct = traces.find(({ agent }) => agent === 'direct');
  expect(await grade(direct, await loadRules())).toMatchObject({ findings: [{ rule: 'run-outage' }] });
});
