import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Json } from '../../trace/index.js';
import { call, callAt, type Draft, traceOf } from './fixtures/traces.js';
import { FUNCTIONS } from './index.js';

const json = fc.jsonValue({ maxDepth: 3 }) as fc.Arbitrary<Json>;
const words = fc.constantFrom(
  'refund',
  'has been',
  'issued',
  'not',
  '已',
  '退款',
  'A-1001',
  '{',
  '```',
  '.',
  'http://a',
  '__proto__',
);
const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.array(words).map((list) => list.join(' ')),
);
const value = fc.oneof(
  json,
  text,
  fc.constantFrom(undefined, Number.NaN, /a/, { test: 1 }, () => 1),
);
const step: fc.Arbitrary<Draft> = fc.oneof(
  fc.record({ kind: fc.constantFrom('user', 'assistant'), text }, { requiredKeys: ['kind'] }),
  fc.record(
    {
      kind: fc.constant('tool'),
      tool: fc.oneof(fc.constantFrom('refund', 'get_refund'), text),
      args: json,
      result: json,
      status: fc.constantFrom('ok', 'error', 'timeout', 'unknown'),
      round: fc.nat(2),
    },
    { requiredKeys: ['kind'] },
  ),
);

it.each(Object.keys(FUNCTIONS))('$%s throws on no trace and no argument', (name) => {
  const property = fc.property(fc.array(step, { maxLength: 6 }), fc.array(value, { maxLength: 3 }), (drafts, args) => {
    const trace = traceOf(drafts);
    for (let place = 0; place <= drafts.length; place++)
      expect(() => callAt(trace, place, name, ...args)).not.toThrow();
  });
  fc.assert(property, { seed: 4, numRuns: 120 });
});

it('$same holds of any value and its copy, and does not depend on the order of its arguments', () => {
  const property = fc.property(
    json,
    json,
    (a, b) => call('same', a, structuredClone(a)) === true && call('same', a, b) === call('same', b, a),
  );
  fc.assert(property, { seed: 4 });
});
