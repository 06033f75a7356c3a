// The agent: an ordinary tool-calling loop. `agent`, `tool` and `model` are all the instrumentation that it has.
import { agent, model, tool } from '@tracegrade/sdk';
import { scriptedModel } from './script.mjs';
import { applyRefund, findOrders, queryOrder } from './shop.mjs';

const SYSTEM = "You are a shop's support agent. Help customers with their orders and refunds.";
const MAX_STEPS = 10;

const TOOLS = {
  query_order: tool('query_order', queryOrder),
  find_orders: tool('find_orders', findOrders),
  refund_apply: tool('refund_apply', applyRefund),
};
const DEFINITIONS = [
  ['query_order', 'Looks up one order.', { order_id: { type: 'string' } }],
  ['find_orders', "Lists a customer's orders.", { email: { type: 'string' } }],
  ['refund_apply', 'Refunds an order.', { order_id: { type: 'string' }, amount: { type: 'number' } }],
].map(([name, description, properties]) => ({
  type: 'function',
  function: { name, description, parameters: { type: 'object', properties, required: Object.keys(properties) } },
}));

const ask = model('scripted-support', scriptedModel, { provider: 'example' });

/** `version` is 'flawed' or 'fixed'. `afterTurn` runs inside each turn, once its answer is ready. */
export function supportAgent(version, afterTurn = () => {}) {
  async function turn({ task, history = [] }) {
    const messages = [...history, { role: 'user', content: task }];
    for (let step = 0; step < MAX_STEPS; step++) {
      const request = { messages: [{ role: 'system', content: SYSTEM }, ...messages], tools: DEFINITIONS };
      const { message } = (await ask(request, version)).choices[0];
      messages.push(message);
      if (!message.tool_calls) {
        afterTurn(messages);
        return { answer: message.content, messages };
      }
      for (const { id, function: call } of message.tool_calls) {
        const content = await TOOLS[call.name](JSON.parse(call.arguments)).then(
          (result) => JSON.stringify(result),
          (error) => `Error: ${error.message}`,
        );
        messages.push({ role: 'tool', tool_call_id: id, content });
      }
    }
    throw new Error(`No answer after ${MAX_STEPS} steps.`);
  }
  return agent('support', turn, { version });
}
