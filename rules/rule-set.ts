import { createHash } from 'node:crypto';
import { isObject } from '../trace/index.js';
import { type Asks, asksOf } from './expression/asks.js';
import type { Evaluator } from './expression/expression.js';
import { readDrafts } from './files/drafts.js';
import { RuleFileError } from './files/problems.js';
import { LAYERS } from './files/schema.js';
import { parseSources, type RuleSource, readRuleSources } from './files/sources.js';
import type { YamlFile } from './files/yaml.js';
import { exactKey } from './functions/values.js';
import { type ResolvedRisk, resolveRisk } from './risk.js';
import { compileRule, type Rule, type RunnableRule } from './rule.js';
import { type Declarations, NameTable, ToolTable } from './tools/declarations.js';

export interface RuleSet {
  /** Changes with anything that can change a verdict, and not with comments, tests or file names. */
  readonly hash: string;
  /** The rules that are on, in the order written. */
  readonly rules: readonly Rule[];
  readonly risk: ResolvedRisk;
  /** @internal In the order of their findings. */
  readonly runnable: readonly RunnableRule[];
  /** @internal What the files say of tools and models. */
  readonly declarations: Declarations;
  /** @internal Of all the rules together. */
  readonly asks: Asks;
  /** @internal */
  readonly weightOf: (ruleId: string) => number | undefined;
}

export interface CompileOptions {
  /** `library` runs every expression on the `jsonata` interpreter, with no index: for tests and benchmarks. */
  evaluator?: Evaluator;
}

/** Throws a RuleFileError that lists every problem in every source. */
export function compileRules(sources: RuleSource[], { evaluator = 'compiled' }: CompileOptions = {}): RuleSet {
  const files = parseSources(sources);
  const { drafts, riskLayers, tools, prices } = readDrafts(files);
  const declarations = { tools: new ToolTable(tools), prices: new NameTable(prices) };
  for (const entry of tools) declarations.tools.compile(entry);
  const byId = new Map<string, RunnableRule>();
  for (const draft of drafts) {
    const rule = compileRule(draft, evaluator);
    if (!rule || draft.isOff) continue;
    const first = byId.get(rule.id);
    if (!first) byId.set(rule.id, rule);
    // A case carries a copy of the rules that its trace broke, and the originals may be loaded beside it.
    else if (first.draft.yaml === draft.yaml || behaviourOf(first) !== behaviourOf(rule)) {
      const message = `the id is already used at ${first.file}:${first.line}. Rename one, or use "overrides".`;
      draft.yaml.report([...draft.path, 'id'], message, { rule: rule.id });
    }
  }
  // An empty file is more often a failed save than a wish to take its rules out of force, which `rules: []` says.
  for (const yaml of files.filter(isEmpty)) {
    yaml.report([], 'the file has no rules. Start it with "rules:", or write "rules: []" if it is meant to have none.');
  }
  const problems = files.flatMap((file) => file.problems);
  if (problems.length > 0) throw new RuleFileError(problems);

  const rules = [...byId.values()];
  const runnable = LAYERS.flatMap((layer) => rules.filter((rule) => rule.layer === layer));
  const risk = resolveRisk(riskLayers);
  return {
    hash: createHash('sha256')
      .update(
        exactKey([runnable.map(behaviourOf), risk, ...[...tools, ...prices].map(({ key, value }) => [key, value])]),
      )
      .digest('hex')
      .slice(0, 16),
    rules: rules.map(({ id, severity, layer, category, description, file, line, definition, isCompiled }) => {
      return { id, severity, layer, category, ...(description && { description }), file, line, definition, isCompiled };
    }),
    risk,
    runnable,
    declarations,
    asks: asksOf(rules.flatMap(({ written }) => written)),
    weightOf: (id) => byId.get(id)?.definition.risk,
  };
}

/** Loads rule files and folders. With none, it loads `builtin:default`. */
export async function loadRules(paths?: string | string[]): Promise<RuleSet> {
  return compileRules(await readRuleSources(paths));
}

function behaviourOf({ definition, severity, layer, category }: Rule): string {
  return exactKey({ ...definition, severity, layer, category, description: undefined });
}

/** It holds nothing, or only keys with nothing under them. */
function isEmpty({ data }: YamlFile): boolean {
  return data === null || (isObject(data) && Object.values(data).every((value) => value === null));
}
