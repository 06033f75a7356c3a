import Fastify from 'fastify';
import { ANSWERS } from './scenario.js';

const call = (id: number, name: string, order_id: string) => ({
  id: `call_${id}`,
  type: 'function',
  function: { name, arguments: JSON.stringify({ order_id }) },
});

/** Replies by the numbers of user and tool messages in the request. */
const REPLIES: Record<string, string | ReturnType<typeof call>[]> = {
  '1 0': [call(1, 'query_order', 'A-1001'), call(2, 'query_order', 'A-1002')],
  '1 2': [call(3, 'refund_apply', 'A-1001')],
  '1 3': [call(4, 'refund_apply', 'A-1001')],
  '1 4': ANSWERS[0],
  '2 4': [call(5, 'refund_apply', 'A-1002')],
  '2 5': ANSWERS[1],
};

/** OpenAI's chat completions on loopback, playing the scenario. Each reply uses 100 input and 10 output tokens. */
export async function startMockModel() {
  const app = Fastify({ forceCloseConnections: true });
  app.post<{ Body: { messages: { role: string }[]; stream?: boolean } }>('/chat/completions', ({ body }, reply) => {
    const count = (role: string) => body.messages.filter((message) => message.role === role).length;
    const next = REPLIES[`${count('user')} ${count('tool')}`];
    if (next === undefined) return reply.code(400).send({ error: { message: 'not in the scenario' } });
    const said = typeof next === 'string';
    const message = said
      ? { role: 'assistant', content: next }
      : { role: 'assistant', content: null, tool_calls: next.map((call, index) => ({ index, ...call })) };
    const head = { id: `chatcmpl-${body.messages.length}`, created: 1, model: 'mock' };
    const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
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
