import { expect, it } from 'vitest';
import { isMask, maskPersonal } from './index.js';

const mask = (value) => JSON.parse(maskPersonal(JSON.stringify(value), 'key'));

it.each([
  'jane.doe+shop@example.org',
  '(202) 555-0143',
  '+44 20 7946 0958',
  '13812345678',
  '4111 1111 1111 1111',
  '378282246310005',
  '078-05-1120',
  '11010519491231002X',
  'GB82 WEST 1234 5698 7654 32',
])('masks %s in free text', (detail) => {
  expect(mask(`It is ${detail}, thanks.`)).toMatch(/^It is masked-[a-z-]+, thanks\.$/);
  expect(mask(`号码是${detail}。`)).toMatch(/^号码是masked-[a-z-]+。$/);
});

it('masks what stands under personal keys, in nested JSON too, and only once', () => {
  const person = { name: 'Jane Doe', dob: '1990-04-05', address: '12 Oak Street', zip: 62704, phone: 2025550143 };
  const masked = mask({ attributes: { result: JSON.stringify(person), 'user.name': 'Jane Doe' } });
  expect(Object.values(JSON.parse(masked.attributes.result)).every(isMask)).toBe(true);
  expect(masked.attributes['user.name']).toBe(JSON.parse(masked.attributes.result).name);
  expect(mask(masked)).toEqual(masked);
});

it('gives one mask to two spellings of a detail', () => {
  expect(mask('Jane@Example.org, 202-555-0143')).toBe(mask('jane@example.org, (202) 555-0143'));
});

it("leaves a span's structure, ids, times and amounts alone", () => {
  const span = {
    traceId: '0af7651916cd43dd8448eb211c80319c',
    spanId: '4111111111111111',
    name: 'Support Agent',
    startUs: 1798874000123456,
    events: [{ name: 'Retry Started', timeUs: 1798874000123457, attributes: {} }],
    resource: { 'service.name': 'Support', 'server.address': 'api.example.com', 'host.name': 'Web One' },
    attributes: {
      'gen_ai.tool.name': 'Find Customer',
      result: JSON.stringify({
        user_id: 'jane_doe_1234',
        order_id: '13812345678',
        items: [{ name: 'Water Bottle', price: 12.5, item_id: '9612497925' }],
        note: 'Order #4111111111111111 of 2024-05-15 10:00:00 cost $1,234,567.89, at 192.168.100.1234.',
      }),
    },
  };
  expect(mask(span)).toEqual(span);
});
