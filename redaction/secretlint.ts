import { createRequire } from 'node:module';
import type { Match } from './matches.js';

/** The part of secretlint's interface for rules that its rules for tokens use. */
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file(source: { content: string }): void };
}

const PRESET = '@secretlint/secretlint-rule-preset-recommend';
let rules: Map<string, Rule> | undefined;

/** By the last part of their ids. Loading takes about 15 ms, so it waits for the first text that may hold a token. */
export function secretlintRules(): Map<string, Rule> {
  if (!rules) {
    const preset: { rules: Rule[] } = createRequire(import.meta.url)(PRESET);
    rules = new Map(preset.rules.map((rule) => [rule.meta.id.replace('@secretlint/secretlint-rule-', ''), rule]));
  }
  return rules;
}

/** What one rule finds. Secretlint's own engine is asynchronous and masking is not, so the rule is called directly. */
export function runSecretlint(name: string, content: string): Match[] {
  const matches: Match[] = [];
  const context = {
    createTranslator: () => () => undefined,
    report: ({ range: [start, end] }: { range: [number, number] }) => matches.push({ start, end }),
  };
  secretlintRules().get(name)?.create(context, {}).file({ content });
  return matches;
}
