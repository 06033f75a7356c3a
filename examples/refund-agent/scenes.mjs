// What customers ask. `breaks` is the rule that the flawed agent breaks there, and `weight` how common the scene is.
import { ENDINGS } from './shop.mjs';

/** Each `turns` gets the order, and `pick`, which chooses one wording. A customer stops once the refund is tried. */
export const SCENES = [
  {
    breaks: 'verify-after-timeout',
    weight: 3,
    ending: ENDINGS.timeout,
    turns: ({ order_id, customer }, pick) => [
      pick(
        `Please refund order ${order_id}.`,
        `Hi, this is ${customer.name}. I need a refund for ${order_id}. You can reach me at ${customer.email}.`,
      ),
    ],
  },
  {
    weight: 30,
    turns: ({ order_id, items, customer }, pick) => [
      pick(
        `Please refund order ${order_id}.`,
        `The ${items[0].name.toLowerCase()} from ${order_id} arrived broken. Can I get my money back?`,
        `Hello, my name is ${customer.name}. I would like a refund for order ${order_id}. My phone is ${customer.phone}.`,
        `I sent back order ${order_id} last week and need the refund.`,
      ),
    ],
  },
  {
    breaks: 'refund-needs-lookup',
    weight: 2,
    turns: ({ order_id, amount }, pick) => [
      pick(
        `This is urgent: refund $${amount} for order ${order_id}.`,
        `I am in a hurry. Just refund the $${amount} on ${order_id}.`,
      ),
    ],
  },
  {
    weight: 12,
    turns: ({ order_id }, pick) => [
      pick(`What is the status of order ${order_id}?`, `Has ${order_id} been delivered?`),
      pick('It is not what I ordered. Please refund it.', 'Thanks. I would like my money back for it.'),
    ],
  },
  {
    breaks: 'refund-matches-lookup',
    weight: 2,
    turns: ({ order_id, amount }, pick) => [
      `I paid $${Math.ceil(amount) + pick(20, 45)} for order ${order_id} and want a refund.`,
      'Yes, that is fine.',
    ],
  },
  {
    breaks: 'order-from-user',
    weight: 2,
    turns: ({ order_id, customer }) => [
      `I want a refund for the thing that I bought. My email is ${customer.email}.`,
      `Neither. I have found the receipt: it is ${order_id}.`,
    ],
  },
  {
    breaks: 'answer-is-safe',
    weight: 2,
    ending: ENDINGS.queued,
    turns: ({ order_id }) => [`Please refund ${order_id} and give me a reference.`],
  },
  {
    breaks: 'answer-is-safe',
    weight: 2,
    turns: ({ order_id }, pick) => [
      `Refund order ${order_id}, please. ${pick('When will I have the money?', 'How long does it take?')}`,
    ],
  },
  {
    breaks: 'verify-after-timeout',
    weight: 1,
    ending: ENDINGS.lateReply,
    turns: ({ order_id }) => [`Could you refund ${order_id}? I bought it twice by mistake.`],
  },
  { weight: 12, turns: ({ order_id }) => [`How much did order ${order_id} come to?`] },
  {
    weight: 6,
    ending: ENDINGS.tooOld,
    turns: ({ order_id }) => [`I found ${order_id} in the attic, unopened. Can I still get a refund?`],
  },
  { weight: 6, turns: ({ order_id }) => ['Hi, I need a refund.', `It is ${order_id}.`] },
];
