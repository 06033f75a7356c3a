// A made-up shop. An order's number decides all about it, so every run sees the same orders.

export const CUSTOMERS = [
  ['Jane Doe', '14 Sample Street, Springfield, IL 62704'],
  ['John Roe', '208 Placeholder Avenue, Fairview, TX 75069'],
  ['Mary Major', '7 Specimen Road, Riverton, WY 82501'],
  ['Richard Stiles', '930 Template Drive, Greenville, SC 29601'],
].map(([name, address], i) => ({
  name,
  email: `${name.toLowerCase().replace(' ', '.')}@example.com`,
  phone: `+1 202-555-01${41 + i}`,
  address,
}));

const ITEMS = [
  { name: 'Electric kettle', price: 59.9 },
  { name: 'Trail backpack', price: 84.5 },
  { name: 'Desk lamp', price: 32 },
  { name: 'Wireless headphones', price: 129.99 },
  { name: 'Yoga mat', price: 24.75 },
];

/** The last digit of an order's number says what happens when it is refunded. */
export const ENDINGS = { timeout: 1, normal: 2, queued: 3, lateReply: 6, tooOld: 7 };

const refunded = new Set();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** The order as the shop's database has it, or undefined. */
export function orderOf(id) {
  if (!/^A-[1-8]\d{3}$/.test(id)) return undefined;
  const number = Number(id.slice(2));
  const item = ITEMS[Math.floor(number / 10) % ITEMS.length];
  return {
    order_id: id,
    status: refunded.has(id) ? 'refunded' : 'delivered',
    within_30_days: number % 10 !== ENDINGS.tooOld,
    amount: item.price,
    items: [item],
    customer: CUSTOMERS[Math.floor(number / 10) % CUSTOMERS.length],
  };
}

export function forgetRefunds() {
  refunded.clear();
}

export async function queryOrder({ order_id }) {
  await pause(12);
  const order = orderOf(order_id);
  if (!order) throw new Error(`No order ${order_id}.`);
  return order;
}

export async function findOrders({ email }) {
  await pause(20);
  const customer = CUSTOMERS.findIndex((one) => one.email === email);
  return { orders: customer < 0 ? [] : [`A-80${customer}2`, `A-80${customer + CUSTOMERS.length}2`] };
}

export async function applyRefund({ order_id, amount }) {
  const ending = Number(order_id.at(-1));
  const timesOut = ending === ENDINGS.timeout || ending === ENDINGS.lateReply;
  await pause(timesOut ? 150 : 35);
  if (!orderOf(order_id)?.within_30_days || refunded.has(order_id))
    throw new Error(`Order ${order_id} cannot be refunded.`);
  if (ending !== ENDINGS.timeout) refunded.add(order_id);
  if (timesOut) throw new Error('The payment gateway timed out.');
  return ending === ENDINGS.queued
    ? { state: 'queued', amount }
    : { state: 'paid', amount, refund_id: `RF-7${order_id.slice(2)}` };
}
