import { expect, it } from 'vitest';
import { finalRules } from './final-rules.js';

const isFinal = (keys: object) => finalRules([{ id: 'a', definition: { id: 'a', ...keys } }]).length === 1;

it.each([
  { forbid: "tool = 'delete_account'", when: "service = 'shop'" },
  { forbid: "tool = 'grant' and args.user.environment = 'prod'" },
  { forbid: "kind = 'user' and $includes(text, 'sudo')" },
  { forbid: "$commandEffect(args.command) = 'write' or $sqlEffect(args.sql) = 'write'" },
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
  { forbid: "tool = 'drop' and agent != 'dba'" },
  { forbid: "effect = 'write'" },
  { forbid: "$effect(tool) = 'write'" },
  { forbid: "subject = 'prod'" },
  { forbid: 'untrusted' },
  { forbid: "tool = 'finish' and $not(ends)" },
  { each: "tool = 'drop'", assert: 'approval.approved' },
  { forbid: "tool = 'drop'", when: "environment != 'staging'" },
  { forbid: 'args.user != $trace.user' },
  { forbid: "tool = 'search'", when: 'cost < 1' },
  { forbid: "tool = 'search'", when: '$count(models) = 1' },
  { forbid: "tool = 'refund'", when: 'scores.fraud.value' },
  { forbid: "tool = 'refund' and $none($before)" },
  { forbid: "tool = 'refund'", when: "$none(tools[tool = 'approve'])" },
  { each: "tool = 'refund'", assert: '$known', let: { known: "$exists($latest('id', args.id))" } },
])('lets %j wait', (keys) => {
  expect(isFinal(keys)).toBe(false);
});
