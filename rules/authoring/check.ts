import type { TraceEntry } from '../../trace/index.js';
import { inReadingOrder, type Problem } from '../files/problems.js';
import { DEFAULT_PACK } from '../files/sources.js';
import { grade } from '../grade.js';
import type { RuleSet } from '../rule-set.js';
import { findTraps } from './traps.js';
import { Vocabulary } from './vocabulary.js';

/** Warnings about rules that load: likely mistakes and, given traces, names that never occur and rules that throw. */
export async function checkRules(
  rules: RuleSet,
  entries?: AsyncIterable<TraceEntry> | Iterable<TraceEntry>,
): Promise<Problem[]> {
  const warnings = findTraps(rules.runnable);
  const vocabulary = new Vocabulary();
  const unbroken = new Map(rules.runnable.map((rule) => [rule.id, rule]));
  let traces = 0;
  for await (const { trace, gradable } of entries ?? []) {
    if (!gradable) continue;
    traces++;
    vocabulary.add(trace);
    for (const { rule, reason } of (await grade(trace, rules)).skipped) {
      const draft = /^(threw|ran out of time)/.test(reason) ? unbroken.get(rule)?.draft : undefined;
      if (!draft) continue;
      warnings.push(draft.yaml.problemAt(draft.path, `on trace ${trace.id} it ${reason}`, { rule }));
      unbroken.delete(rule);
    }
  }
  if (entries && traces === 0) throw new Error('There is no trace to check the rules against.');
  if (entries) warnings.push(...vocabulary.findStrangers(rules.runnable.filter(({ file }) => file !== DEFAULT_PACK)));
  return inReadingOrder(warnings);
}
