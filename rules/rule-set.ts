import { createHash } from 'node:crypto';
import { calleeOf, descendants } from './expression/ast.js';
import type { Evaluator } from './expression/expression.js';
import { readDrafts } from './files/drafts.js';
import { RuleFileError } from './files/problems.js';
import { LAYERS } from './files/schema.js';
import { parseSources, type RuleSource, readRuleSources } from './files/sources.js';
import { exactKey } from './functions/values.js';
import { type ResolvedRisk, resolveRisk } from './risk.js';
import { compileRule, type Rule, type RunnableRule } from './rule.js';

export interface RuleSet {
  /** Changes with anything that can change a verdict, and not with comments, tests or file names. */
  readonly hash: string;
  /** The rules that are on, in the order written. */
  readonly rules: readonly Rule[];
  readonly risk: ResolvedRisk;
  /** @internal In the order of their findings. */
  readonly runnable: readonly RunnableRule[];
  /** @internal */
  readonly readsOutcome: boolean;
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
  const { drafts, riskLayers } = readDrafts(files);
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
  // An empty file is more often a failed save than a wish to pass everything, which `rules: []` says.
  if (files.every(({ data }) => data === null)) files[0]?.report([], 'the file has no rules. Start it with "rules:".');
  const problems = files.flatMap((file) => file.problems);
  if (problems.length > 0) throw new RuleFileError(problems);

  const rules = [...byId.values()];
  const runnable = LAYERS.flatMap((layer) => rules.filter((rule) => rule.layer === layer));
  const risk = resolveRisk(riskLayers);
  return {
    hash: createHash('sha256')
      .update(exactKey([runnable.map(behaviourOf), risk]))
      .digest('hex')
      .slice(0, 16),
    rules: rules.map(({ id, severity, layer, category, description, file, line, definition, isCompiled }) => {
      return { id, severity, layer, category, ...(description && { description }), file, line, definition, isCompiled };
    }),
    risk,
    runnable,
    readsOutcome: rules.some(mayReadOutcome),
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

function mayReadOutcome({ written }: RunnableRule): boolean {
  return written.some(({ ast }) =>
    descendants(ast).some((node) => node.value === 'outcome' || calleeOf(node) === 'lookup'),
  );
}
