import * as z from 'zod';
import { isObject } from '../../trace/index.js';
import type { RiskSettings } from '../risk.js';
import { didYouMean } from './problems.js';
import {
  fileKeys,
  overrideSchema,
  type Price,
  type RuleDefinition,
  ruleSchema,
  type ToolDeclaration,
} from './schema.js';
import type { YamlFile, YamlPath } from './yaml.js';

/** Where a value was written. */
export interface Origin {
  yaml: YamlFile;
  path: YamlPath;
}

export interface DraftLet extends Origin {
  value: unknown;
}

/** A rule as its files describe it, overrides folded in, before its expressions are parsed. */
export interface Draft extends Origin {
  definition: RuleDefinition;
  /** Keys that an override wrote. */
  overridden: Map<string, Origin>;
  lets: Map<string, DraftLet>;
  isOff: boolean;
  /** Whether an override changes what the rule finds. */
  isTuned: boolean;
}

/** An entry of `tools:` or `prices:`. */
export interface Entry<T> extends Origin {
  key: string;
  value: T;
}

export interface Drafts {
  drafts: Draft[];
  riskLayers: RiskSettings[];
  tools: Entry<ToolDeclaration>[];
  prices: Entry<Price>[];
}

const looseList = z.array(z.unknown()).nullish();
const outlineSchema = z.strictObject({
  ...fileKeys,
  rules: looseList,
  overrides: z.record(z.string(), z.unknown()).nullish(),
});

/** Validates files, rule by rule. Problems gather on each file. */
export function readDrafts(files: YamlFile[]): Drafts {
  const drafts: Draft[] = [];
  const riskLayers: RiskSettings[] = [];
  const tools: Drafts['tools'] = [];
  const prices: Drafts['prices'] = [];
  for (const yaml of files) {
    if (Array.isArray(yaml.data)) yaml.report([], 'a rule file is a map. Put this list under "rules:".');
    const outline = Array.isArray(yaml.data) ? undefined : yaml.validate(outlineSchema);
    riskLayers.push(outline?.risk ?? {});
    tools.push(...entriesOf(outline?.tools, yaml, 'tools'));
    prices.push(...entriesOf(outline?.prices, yaml, 'prices'));
    const { rules, let: fileLets } = Object(yaml.data);
    for (const place of Array.isArray(rules) ? rules.keys() : []) {
      const path = ['rules', place];
      const definition = readDefinition(yaml, path, rules[place]);
      if (!definition) continue;
      const lets = new Map([...letsOf(fileLets, yaml, []), ...letsOf(definition.let, yaml, path)]);
      drafts.push({ yaml, path, definition, lets, overridden: new Map(), isOff: false, isTuned: false });
    }
  }
  for (const yaml of files) applyOverrides(yaml, drafts);
  return { drafts, riskLayers, tools, prices };
}

function entriesOf<T>(map: Record<string, T> | null | undefined, yaml: YamlFile, section: string): Entry<T>[] {
  return Object.entries(map ?? {}).map(([key, value]) => ({ yaml, path: [section, key], key, value }));
}

/** What is valid of a faulty rule is kept, so that the faults in its expressions are reported in the same run. */
function readDefinition(yaml: YamlFile, path: YamlPath, written: unknown): RuleDefinition | undefined {
  const { id } = Object(written);
  const definition = yaml.validate(ruleSchema, path, typeof id === 'string' ? id : undefined);
  if (definition) {
    checkGrammar(definition, yaml, path);
    return definition;
  }
  if (typeof written !== 'object' || written === null) return undefined;
  const valid = Object.entries(ruleSchema.shape).filter(
    ([key, schema]) => schema.safeParse(Reflect.get(written, key)).success,
  );
  return {
    id: String(id ?? `rule ${Number(path[1]) + 1}`),
    ...Object.fromEntries(valid.map(([key]) => [key, Reflect.get(written, key)])),
  };
}

function checkGrammar(rule: RuleDefinition, yaml: YamlFile, path: YamlPath): void {
  const report = (key: string, message: string): void =>
    yaml.report([...path, key], message, { rule: rule.id, onKey: true });
  const keys = ['forbid', 'require', 'assert', 'preceded_by', 'followed_by'] as const;
  const [check, second] = keys.filter((key) => rule[key] !== undefined);
  const hasEach = rule.each !== undefined;
  if (second) report(second, `a rule has one check, and this has "${check}" and "${second}". Make it two rules.`);
  else if (!check && hasEach) report('each', '"each" only picks steps. Add "assert", "preceded_by" or "followed_by".');
  else if (!check) report('id', 'the rule has no check. Add "forbid", "require", "assert" or "each".');
  else if (check.endsWith('_by') && !hasEach)
    report(check, `"${check}" needs "each", to pick the steps that it is about.`);
  else if ((check === 'forbid' || check === 'require') && hasEach) {
    report('each', `"each" does not go with "${check}". Join the two with "and", or use "assert".`);
  }
}

function letsOf(lets: unknown, yaml: YamlFile, owner: YamlPath): [string, DraftLet][] {
  const entries = typeof lets === 'object' && lets !== null ? Object.entries(lets) : [];
  return entries.map(([name, value]) => [name, { yaml, path: [...owner, 'let', name], value }]);
}

function applyOverrides(yaml: YamlFile, drafts: Draft[]): void {
  const { overrides } = Object(yaml.data);
  if (!isObject(overrides)) return;
  for (const id of Object.keys(overrides)) {
    const path = ['overrides', id];
    const override = yaml.validate(overrideSchema, path, id);
    const targets = drafts.filter(({ definition }) => definition.id === id);
    if (targets.length === 0) {
      const ids = drafts.map(({ definition }) => definition.id);
      const fix = didYouMean(id, ids) || ' If it is a built-in rule, add "include: [builtin:default]".';
      yaml.report(path, `no loaded rule has the id "${id}".${fix}`, { onKey: true });
    }
    for (const draft of override ? targets : []) {
      draft.isOff = override === 'off';
      if (typeof override !== 'object') continue;
      const { let: lets, ...keys } = override;
      draft.isTuned ||= lets !== undefined || keys.when !== undefined;
      draft.definition = { ...draft.definition, ...keys };
      for (const key of Object.keys(keys)) draft.overridden.set(key, { yaml, path: [...path, key] });
      for (const [name, replacement] of letsOf(lets, yaml, path)) {
        if (draft.lets.has(name)) draft.lets.set(name, replacement);
        else {
          const fix = didYouMean(name, draft.lets.keys()) || ` It has: ${[...draft.lets.keys()].join(', ') || 'none'}.`;
          yaml.report(replacement.path, `the rule has no "let" named "${name}".${fix}`, { rule: id, onKey: true });
        }
      }
    }
  }
}
