import { randomUUID } from 'node:crypto';
import Fastify from 'fastify';

export type Message = { role: string; content: unknown };
/** An answer, or the tool calls of one round. */
export type Reply = string | ReturnType<typeof call>[];

export const call = (id: number, name: string, args: object) => ({
  id: `call_${id}`,
  type: 'function',
  function: { name, arguments: JSON.stringify(args) },
});

type Body = { model: string; messages: Message[]; stream?: boolean };

/** OpenAI's chat completions on loopback. Each reply uses 100 input tokens, 40 of them cached, and 10 output tokens. */
export async function startMockModel(replyTo: (messages: Message[]) => Reply | undefined) {
  const app = Fastify({ forceCloseConnections: true });
  app.post<{ Body: Body }>('/chat/completions', ({ body }, reply) => {
    const next = replyTo(body.messages);
    if (next === undefined) return reply.code(400).send({ error: { message: 'not in the scenario' } });
    const said = typeof next === 'string';
    const message = said
      ? { role: 'assistant', content: next }
      : { role: 'assistant', content: null, tool_calls: next.map((call, index) => ({ index, ...call })) };
    const head = { id: `chatcmpl-${randomUUID()}`, created: 1, model: body.model };
    const usage = {
      prompt_tokens: 100,
      completion_tokens: 10,
      total_tokens: 110,
      prompt_tokens_details: { cached_tokens: 40 },
    };
    const finish_reason = said ? 'stop' : 'tool_calls';
    if (!body.stream) {
      return reply.send({ ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage });
    }
    const chunks = [
      { choices: [{ index: 0, delta: message }] },
      { choices: [{ index: 0, delta: {}, finish_reason }] },
      { choices: [], usage },
    ].map((chunk) => `data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk })}\n\n`);
    return reply.type('text/event-stream').send(`${chunks.join('')}data: [DONE]\n\n`);
  });
  return { url: await app.listen({ host: '127.0.0.1', port: 0 }), close: () => app.close() };
}
