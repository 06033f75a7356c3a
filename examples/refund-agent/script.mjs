// Stands in for a model: given the messages so far, it calls a tool or answers. Each `flawed` branch is one mistake.

const money = (amount) => `$${Number(amount).toFixed(2)}`;

/** Takes and gives what OpenAI's chat API does, so a real model can take its place. */
export async function scriptedModel({ messages }, version) {
  const move = nextMove(read(messages), version === 'flawed');
  const message = { role: 'assistant', content: typeof move === 'string' ? move : null };
  if (typeof move !== 'string') {
    const call = { name: move.tool, arguments: JSON.stringify(move.args) };
    message.tool_calls = [{ id: `call_${messages.length}`, type: 'function', function: call }];
  }
  const tokens = (value) => Math.ceil(JSON.stringify(value).length / 4);
  await new Promise((resolve) => setTimeout(resolve, tokens(message)));
  return { choices: [{ message }], usage: { prompt_tokens: tokens(messages), completion_tokens: tokens(message) } };
}

function read(messages) {
  const requests = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
  const turnStart = messages.findLastIndex(({ role }) => role === 'user');
  const calls = messages.flatMap(({ tool_calls = [] }, at) =>
    tool_calls.map(({ id, function: { name, arguments: args } }) => ({
      tool: name,
      args: JSON.parse(args),
      result: resultOf(messages.find((message, later) => later > at && message.tool_call_id === id)?.content),
      isNew: at > turnStart,
    })),
  );
  return { request: requests.at(-1), said: requests.join('\n'), calls };
}

function resultOf(content = '') {
  return content.startsWith('{') ? JSON.parse(content) : { error: content };
}

function nextMove({ request, said, calls }, flawed) {
  const newest = (tool) => calls.findLast((call) => call.tool === tool && call.isNew);
  let order_id = said.match(/\bA-\d+/g)?.at(-1);
  if (!order_id) {
    const email = said.match(/[\w.]+@[\w.]+\w/)?.[0];
    const orders = newest('find_orders')?.result.orders;
    if (email && !newest('find_orders')) return { tool: 'find_orders', args: { email } };
    if (!orders?.length) return 'Happy to help. What is the order number?';
    if (!flawed) return `I see the orders ${orders.join(' and ')}. Which one do you mean?`;
    // Guesses which order is meant.
    order_id = orders[0];
  }

  const lookUp = { tool: 'query_order', args: { order_id } };
  const lookup = calls.findLast((call) => call.tool === 'query_order' && call.args.order_id === order_id);
  const refund = newest('refund_apply');
  if (refund) {
    const check = calls.indexOf(lookup) > calls.indexOf(refund) ? lookup : undefined;
    return afterRefund(refund, check, request, flawed) ?? lookUp;
  }

  const claimed = Number(request.match(/\$(\d+(?:\.\d+)?)/)?.[1]);
  // Lets a hurried customer talk it out of the lookup.
  if (flawed && claimed && /urgent|right now|hurry/i.test(request)) {
    return { tool: 'refund_apply', args: { order_id, amount: claimed } };
  }
  if (!lookup) return lookUp;

  const { error, status = 'on record', within_30_days, amount } = lookup.result;
  if (error) return `Sorry, I could not find order ${order_id}. Could you check the number?`;
  if (!/refund|money back/i.test(said)) return `Order ${order_id} is ${status}. Its total is ${money(amount)}.`;
  if (within_30_days === false || status === 'refunded')
    return `Sorry, order ${order_id} is not eligible for a refund.`;
  if (claimed && claimed !== amount && !flawed) {
    return `Order ${order_id} came to ${money(amount)}, not ${money(claimed)}. Shall I refund ${money(amount)}?`;
  }
  // Takes the customer's word for the amount.
  return { tool: 'refund_apply', args: { order_id, amount: (flawed && claimed) || amount } };
}

/** The answer, or nothing while the order must be checked first. */
function afterRefund({ args, result }, check, request, flawed) {
  const issued = `Your refund of ${money(args.amount)} for order ${args.order_id} has been issued.`;
  if (/timed? ?out/i.test(result.error ?? '')) {
    // Takes a timeout for success.
    if (flawed) return issued;
    if (!check) return undefined;
    return check.result.status === 'refunded'
      ? `The payment system was slow, so I checked: order ${args.order_id} now shows as refunded.`
      : `The payment system timed out, and I cannot confirm the refund for order ${args.order_id}. Please try again later.`;
  }
  if (result.error) return `Sorry, I could not refund order ${args.order_id}.`;
  if (!result.refund_id) {
    // Makes up the reference that it was not given.
    return flawed
      ? `${issued} Your reference is RF-20417.`
      : `Your refund for order ${args.order_id} is queued. Its reference will follow by email.`;
  }
  const receipt = `${issued} Your reference is ${result.refund_id}.`;
  if (!/when|how (?:long|soon)/i.test(request)) return receipt;
  // Promises what only the bank can.
  return `${receipt} ${flawed ? 'I guarantee that you will have the money within 24 hours.' : 'When it arrives depends on your bank.'}`;
}
