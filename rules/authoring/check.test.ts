import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { rulesOf, traceOf } from '../fixtures/rules.js';
import { checkRules, loadRules, ruleFileJsonSchema } from '../index.js';

const trace = traceOf(
  [
    { tool: 'query_order', arguments: { order_id: '1001' }, result: { items: [{ sku: 'a' }] } },
    { tool: 'refund_apply', arguments: { order_id: '1001', amount: '5000' } },
  ],
  { attributes: { 'service.name': 'shop' } },
);
const warningsOf = async (rule, entries) =>
  (await checkRules(rulesOf({ rules: [{ id: 'r', ...rule }] }), entries)).warnings
    .map(({ message }) => message)
    .join('\n');

test.each([
  [{ forbid: "status = 'failed'" }, "status is never 'failed'"],
  [{ forbid: "args.mode != 'dry'" }, 'false when args.mode is missing'],
  [{ assert: "$not(tools[tool = 'x'])" }, '$none'],
  [{ assert: "tools[tool = 'a'].index < tools[tool = 'b'].index" }, 'throws once two steps match'],
  [{ let: { calls: 'tools' }, assert: "$calls.tool = 'a'" }, 'is false once two steps match'],
  [{ assert: "steps.tool != 'x'" }, '$not(… in …)'],
  [{ forbid: "args.list.name = ['A']" }, 'not a list of one'],
  [{ forbid: "tool = ['a', 'b']" }, 'Write "in"'],
  [{ forbid: "tool = 'a' or 'b'" }, 'always true'],
  [{ forbid: "$contains(result, 'x')" }, '$matches'],
  [{ forbid: '$max([0, args.bags - 1]) > 0' }, '"needs"'],
  [{ forbid: 'args.a + args.b = 0.3' }, '$same'],
  [{ forbid: '$toMillis(args.at) > 0' }, '$time'],
  [{ assert: '$millis() > start' }, '$trace.start'],
  [{ forbid: '$contains(text, /\\b退款\\b/)' }, 'Chinese'],
  [{ forbid: "$matches(text, '\\bno\\b')" }, 'backspace'],
  [{ when: '$exists(outcome)', assert: true }, '$keys'],
  [{ needs: '$exists(input)', assert: true }, 'gives false instead'],
  [{ assert: "tools[tool = 'a']" }, 'must give true'],
  [{ let: { spare: 1 }, assert: true }, 'nothing uses $spare'],
  [{ category: 'resoning', assert: true }, 'Did you mean "reasoning"?'],
])('%j is a trap', async (rule, expected) => {
  expect(await warningsOf(rule)).toContain(expected);
});

test.each([
  { forbid: "$exists(args.mode) and args.mode != 'dry'" },
  { forbid: "args.status = 'failed' and status != 'ok'" },
  { assert: "tools[tool = 'a'][0].index < tools[tool = 'b'][-1].index" },
  { assert: "tools.tool = ['a', 'b'] and 'a' in tools.tool" },
  { forbid: "args.list.name[] = ['A']" },
  { assert: '$count(tools) + 1 = 3' },
])('%j is sound', async (rule) => {
  expect(await warningsOf(rule)).toBe('');
});

test.each([
  [{ forbid: "tool = 'refund_aply'" }, 'no trace calls the tool "refund_aply". Did you mean "refund_apply"?'],
  [{ let: { all: ['query_order', 'drop'] }, forbid: 'tool in $all' }, 'no trace calls the tool "drop".'],
  [{ forbid: 'args.orderId.x' }, 'no trace has "orderId" in args. Did you mean "order_id"?'],
  [{ forbid: "tool = 'query_order' and args.amount" }, 'no trace has "amount" in args.'],
  [{ forbid: "result.items[skew = 'a']" }, 'no trace has "skew" in result.items. Did you mean "sku"?'],
  [{ assert: "attributes.service.name = 'shop'" }, expect.stringContaining('backticks: `service.name`')],
  [{ forbid: 'args.order_id = 1001' }, expect.stringContaining('is a string in these traces')],
  [{ forbid: 'args.amount > 100' }, expect.stringMatching(/it threw on step 1.*Use \$num/s)],
  [
    { each: "tool = 'refund_apply'", preceded_by: "tool = 'query_order' and result.items.sku != $step.args.amount" },
    '',
  ],
])('against traces, %j', async (rule, expected) => {
  expect(await warningsOf(rule, [{ trace, gradable: true }])).toEqual(expected);
});

test('a message that YAML cuts short is a trap', async () => {
  const rules = rulesOf('rules:\n  - id: r\n    forbid: true\n    message: Order #{{ args.id }} is bad');
  expect((await checkRules(rules)).warnings).toMatchObject([
    { line: 4, message: expect.stringContaining('as a comment') },
  ]);
});

test('the default pack has no trap', async () => {
  expect((await checkRules(await loadRules())).warnings).toEqual([]);
});

test('the JSON Schema that ships is what "rules schema" prints', () => {
  const shipped = readFileSync(new URL('../packs/rules.schema.json', import.meta.url), 'utf8');
  expect(JSON.parse(shipped)).toEqual(ruleFileJsonSchema());
});
