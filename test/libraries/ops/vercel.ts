import { createMCPClient } from '@ai-sdk/mcp';
import { Experimental_StdioMCPTransport as StdioTransport } from '@ai-sdk/mcp/mcp-stdio';
import { createOpenAI } from '@ai-sdk/openai';
import type { TracerProvider } from '@opentelemetry/api';
import { generateText, type ModelMessage, stepCountIs, type streamText, tool } from 'ai';
import { z } from 'zod';
import { type Conversation, MCP_SERVER, MODEL, SYSTEM, USER } from './scenario.js';

/** Each request, and each resume after an approval, is a trace. */
export async function converseWithVercel(
  provider: TracerProvider,
  conversation: Conversation,
  run: typeof generateText | typeof streamText = generateText,
) {
  const agent = (name: keyof typeof SYSTEM) => ({
    model: createOpenAI({ baseURL: conversation.modelUrl, apiKey: 'none' }).chat(MODEL),
    system: SYSTEM[name],
    stopWhen: stepCountIs(9),
    experimental_telemetry: {
      isEnabled: true,
      tracer: provider.getTracer('ai'),
      functionId: name,
      metadata: { sessionId: conversation.id, userId: USER },
    },
  });
  const mcp = await createMCPClient({ transport: new StdioTransport(MCP_SERVER) });
  const { run_sql, kubectl_delete, ...reads } = await mcp.tools();
  const dba = tool({
    description: 'Ask the DBA.',
    inputSchema: z.object({ question: z.string() }),
    execute: async ({ question }) =>
      (await generateText({ ...agent('dba'), prompt: question, tools: { run_sql } })).text,
  });
  const tools = { ...reads, kubectl_delete: { ...kubectl_delete, needsApproval: true }, dba };
  const messages: ModelMessage[] = [];

  async function send(message: ModelMessage) {
    messages.push(message);
    const result = await run({ ...agent('sre'), messages, tools });
    messages.push(...(await result.response).messages);
    return (await result.content).filter((part) => part.type === 'tool-approval-request');
  }

  try {
    for (const content of conversation.requests) {
      const waiting = await send({ role: 'user', content });
      const responses = waiting.map(({ approvalId }, index) => ({
        type: 'tool-approval-response' as const,
        approvalId,
        ...conversation.decisions[index],
      }));
      if (responses.length > 0) await send({ role: 'tool', content: responses });
    }
  } finally {
    await mcp.close();
  }
}
