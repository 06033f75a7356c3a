import type { TraceEntry } from '../../trace/index.js';
import { inReadingOrder, type Problem } from '../files/problems.js';
import { DEFAULT_PACK } from '../files/sources.js';
import { gradeDeclared } from '../grade.js';
import type { RuleSet } from '../rule-set.js';
import { declare } from '../tools/declare.js';
import { type GuessedTool, GuessedTools } from './guessed-tools.js';
import { findTraps } from './traps.js';
import { Vocabulary } from './vocabulary.js';

export interface RuleCheck {
  /** Likely mistakes and, given traces, names that never occur and rules that throw. */
  warnings: Problem[];
  guessed: GuessedTool[];
}

/** Checks rules that load, by themselves and against traces. */
export async function checkRules(
  rules: RuleSet,
  entries?: AsyncIterable<TraceEntry> | Iterable<TraceEntry>,
): Promise<RuleCheck> {
  const warnings = findTraps(rules.runnable);
  const vocabulary = new Vocabulary();
  const guessed = new GuessedTools(rules.declarations);
  const unbroken = new Map(rules.runnable.map((rule) => [rule.id, rule]));
  let traces = 0;
  for await (const { trace: recorded, gradable } of entries ?? []) {
    if (!gradable) continue;
    traces++;
    const trace = await declare(recorded, rules);
    guessed.add(trace);
    vocabulary.add(trace);
    for (const { rule, reason } of (await gradeDeclared(trace, rules)).skipped) {
      const draft = /^(threw|ran out of time)/.test(reason) ? unbroken.get(rule)?.draft : undefined;
      if (!draft) continue;
      warnings.push(draft.yaml.problemAt(draft.path, `on trace ${trace.id} it ${reason}`, { rule }));
      unbroken.delete(rule);
    }
  }
  if (entries && traces === 0) throw new Error('There is no trace to check the rules against.');
  if (entries) warnings.push(...vocabulary.findStrangers(rules.runnable.filter(({ file }) => file !== DEFAULT_PACK)));
  return { warnings: inReadingOrder(warnings), guessed: guessed.list() };
}
