import { expect, it } from 'vitest';
import { finalRules } from './final-rules.js';

const isFinal = (keys: object) => finalRules([{ id: 'a', definition: { id: 'a', ...keys } }]).length === 1;

it.each([
  { forbid: "tool = 'delete_account'", when: "agent = 'support'" },
  { forbid: "tool = 'shell' and $matches(args.command, /rm -rf \\/$/)" },
  { each: "tool = 'refund'", assert: '$num(args.amount) <= $most', let: { most: 100 } },
])('knows that no late span can clear %j', (keys) => {
  expect(isFinal(keys)).toBe(true);
});

it.each([
  { require: "tool = 'lookup'" },
  { assert: '$exists(input)' },
  { each: "tool = 'refund'", preceded_by: "tool = 'lookup'" },
  { forbid: "status = 'unknown'" },
  { forbid: "tool = 'refund' and $none($before)" },
  { forbid: "tool = 'refund'", when: "$none(tools[tool = 'approve'])" },
  { each: "tool = 'refund'", assert: '$known', let: { known: "$exists($latest('id', args.id))" } },
])('lets %j wait', (keys) => {
  expect(isFinal(keys)).toBe(false);
});
