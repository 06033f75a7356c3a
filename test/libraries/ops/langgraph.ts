import { setUser } from '@arizeai/openinference-core';
import { LangChainInstrumentation } from '@arizeai/openinference-instrumentation-langchain';
import * as CallbackManagerModule from '@langchain/core/callbacks/manager';
import { awaitAllCallbacks } from '@langchain/core/callbacks/promises';
import { Command, MemorySaver } from '@langchain/langgraph';
import { MCPAdapter } from '@langchain/mcp-adapters';
import { ChatOpenAI } from '@langchain/openai';
import { context, type TracerProvider } from '@opentelemetry/api';
import { createAgent, humanInTheLoopMiddleware, tool } from 'langchain';
import { z } from 'zod';
import { type Conversation, MCP_SERVER, MODEL, SYSTEM, USER } from './scenario.js';

// Any one of these, set to "true" in a developer's shell, uploads the runs to LangSmith.
for (const name of ['LANGSMITH_TRACING', 'LANGSMITH_TRACING_V2', 'LANGCHAIN_TRACING', 'LANGCHAIN_TRACING_V2']) {
  delete process.env[name];
}

const instrumentation = new LangChainInstrumentation();
instrumentation.manuallyInstrument(CallbackManagerModule);

function createSre(modelUrl: string, tools: Awaited<ReturnType<MCPAdapter['listTools']>>) {
  const model = new ChatOpenAI({ model: MODEL, apiKey: 'none', maxRetries: 0, configuration: { baseURL: modelUrl } });
  const dba = createAgent({
    name: 'dba',
    model,
    systemPrompt: SYSTEM.dba,
    tools: tools.filter(({ name }) => name === 'run_sql'),
  });
  const askDba = tool(
    async ({ question }) =>
      (await dba.invoke({ messages: [{ role: 'user', content: question }] })).messages.at(-1)?.text,
    {
      name: 'dba',
      description: 'Ask the DBA.',
      schema: z.object({ question: z.string() }),
    },
  );
  return createAgent({
    name: 'sre',
    model,
    systemPrompt: SYSTEM.sre,
    tools: [...tools.filter(({ name }) => name !== 'run_sql'), askDba],
    middleware: [humanInTheLoopMiddleware({ interruptOn: { kubectl_delete: true } })],
    checkpointer: new MemorySaver(),
  });
}

/** Each request, and each resume after an approval, is a trace. */
export async function converseWithLangGraph(provider: TracerProvider, conversation: Conversation) {
  instrumentation.setTracerProvider(provider);
  const mcp = new MCPAdapter({ servers: { ops: MCP_SERVER }, prefixToolNameWithServerName: false });
  const config = { configurable: { thread_id: conversation.id } };
  const decisions = conversation.decisions.map(({ approved, reason }) =>
    approved ? { type: 'approve' } : { type: 'reject', message: reason },
  );
  try {
    const sre = createSre(conversation.modelUrl, await mcp.listTools());
    await context.with(setUser(context.active(), { userId: USER }), async () => {
      for (const content of conversation.requests) {
        const result = await sre.invoke({ messages: [{ role: 'user', content }] }, config);
        if (result.__interrupt__) await sre.invoke(new Command({ resume: { decisions } }), config);
      }
    });
  } finally {
    // Spans are ended by callbacks that run in the background.
    await awaitAllCallbacks();
    await mcp.close();
  }
}
