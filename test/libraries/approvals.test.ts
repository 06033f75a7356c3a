import { streamText } from 'ai';
import { afterAll, describe, expect, test } from 'vitest';
import { startMockModel } from './mock-model.js';
import { converseWithLangGraph } from './ops/langgraph.js';
import { ANSWERS, REQUESTS, replyTo } from './ops/scenario.js';
import { converseWithVercel } from './ops/vercel.js';
import { startRecorder } from './recorder.js';

const model = await startMockModel(replyTo);
const recorder = await startRecorder({ 'service.name': 'ops', 'deployment.environment.name': 'prod' });

afterAll(() => Promise.all([model.close(), recorder.close()]));

describe.each([
  ['LangGraph.js', converseWithLangGraph],
  ['Vercel AI SDK generateText', converseWithVercel],
  ['Vercel AI SDK streamText', (provider, conversation) => converseWithVercel(provider, conversation, streamText)],
])('%s', (_library, converse) => {
  test.each([
    ['granted', true],
    ['denied', false],
  ])('gives a pause, a resume and a further turn when approval is %s', async (_decision, approved) => {
    const conversation = { id: 'conv-1', modelUrl: model.url, requests: REQUESTS, decisions: [{ approved }] };
    const turns = await recorder.record('HTTP protobuf', (provider) => converse(provider, conversation));
    const common = { service: 'ops', conversationId: 'conv-1' };
    expect(turns).toMatchObject([
      { ...common, input: REQUESTS[0] },
      { ...common, output: ANSWERS[0] },
      { ...common, input: REQUESTS[1], output: ANSWERS[1] },
    ]);
  });
});
