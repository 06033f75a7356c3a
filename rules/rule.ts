import { type Asks, asksOf } from './expression/asks.js';
import {
  conjunctsOf,
  descendants,
  type Let,
  type Node,
  namesOf,
  sidesOf,
  stringsOf,
  unwrap,
} from './expression/ast.js';
import { compile } from './expression/closures/index.js';
import { type Evaluator, Expression } from './expression/expression.js';
import { StepIndex } from './expression/step-index.js';
import { trendOf } from './expression/trend.js';
import type { Draft } from './files/drafts.js';
import type { Examples, RuleDefinition } from './files/schema.js';
import { type Message, parseMessage } from './message.js';
import { RuleParser, type Setting, type Written } from './parse-rule.js';

/** A test of steps. */
export interface Predicate {
  expression: Expression;
  /** It ranges over messages too. */
  seesMessages: boolean;
  /** No call of another tool can match. */
  tools?: string[];
  /** No step of another kind can match. */
  kinds?: string[];
  /** Whether to test every step all the same, as a reference for the index. */
  scans: boolean;
}

export type Check =
  | { kind: 'forbid' | 'require'; steps: Predicate }
  | { kind: 'assert'; assertion: Expression }
  | { kind: 'each'; steps: Predicate; assertion: Expression }
  | { kind: 'preceded_by' | 'followed_by'; steps: Predicate; witness: Predicate; index: StepIndex };

export interface Rule {
  id: string;
  severity: 'hard' | 'soft';
  layer: string;
  category: string;
  description?: string;
  file: string;
  line: number;
  /** Plain data that stands alone: overrides and the file's `let`s that it uses are folded in, and tests left out. */
  definition: RuleDefinition;
  /** False when some expression needs the library's interpreter, which is much slower. */
  isCompiled: boolean;
}

/** A rule with what the engine needs to run it. */
export interface RunnableRule extends Rule {
  when?: Expression;
  needs?: Expression;
  check: Check;
  message?: Message;
  /** Each expression on one line, for messages. */
  quoted: Record<string, string>;
  written: Written[];
  asks: Asks;
  examples?: Examples;
  draft: Draft;
}

const DEFAULT_CATEGORY = 'other';

/** Undefined when the rule has problems, which gather on its file. */
export function compileRule(draft: Draft, evaluator: Evaluator): RunnableRule | undefined {
  const { tests, let: _, ...keys } = draft.definition;
  const parser = new RuleParser(draft);
  const expressions: Expression[] = [];

  function parseKey(key: keyof typeof keys, setting: Setting): Written | undefined {
    return keys[key] === undefined ? undefined : parser.parse(key, String(keys[key]), setting);
  }

  function finish(written: Written | undefined): Expression | undefined {
    if (!written) return undefined;
    const trend = trendOf(
      written.ast,
      parser.written.flatMap(({ fields }) => fields),
    );
    expressions.push(new Expression(written.ast, trend, evaluator));
    return expressions.at(-1);
  }

  function predicate(key: keyof typeof keys): Predicate | undefined {
    const written = parseKey(key, 'step');
    if (!written) return undefined;
    const selectors = putSelectorsFirst(written.ast);
    const seesMessages = namesMessages(written, parser.written, !key.endsWith('_by'));
    return { expression: finish(written) as Expression, seesMessages, ...selectors, scans: evaluator === 'library' };
  }

  const setting = (keys.each ?? keys.forbid) === undefined ? 'trace' : 'step';
  const when = finish(parseKey('when', 'trace'));
  const [forbid, require, each] = [predicate('forbid'), predicate('require'), predicate('each')];
  const needs = finish(parseKey('needs', setting));
  const assertion = finish(parseKey('assert', setting));
  const [preceded, followed] = [predicate('preceded_by'), predicate('followed_by')];
  const fill = (source: string, offset: number): Expression | undefined =>
    finish(parser.parse('message', source, setting, offset));
  const message = keys.message === undefined ? undefined : parseMessage(keys.message, fill);

  let check: Check | undefined =
    assertion && (each ? { kind: 'each', steps: each, assertion } : { kind: 'assert', assertion });
  if (forbid) check = { kind: 'forbid', steps: forbid };
  if (require) check = { kind: 'require', steps: require };
  const witness = preceded ?? followed;
  if (each && witness) {
    const index = new StepIndex(evaluator === 'compiled' ? conjunctsOf(witness.expression.ast) : [], compile);
    check = { kind: preceded ? 'preceded_by' : 'followed_by', steps: each, witness, index };
  }
  if (!check) return undefined;

  const lets = [...draft.lets].filter(([name]) => parser.usedLets.has(name)).map(([name, { value }]) => [name, value]);
  return {
    id: keys.id,
    severity: keys.severity ?? 'soft',
    layer: keys.layer ?? 'process',
    category: keys.category ?? DEFAULT_CATEGORY,
    ...(keys.description !== undefined && { description: keys.description }),
    file: draft.yaml.file,
    line: draft.yaml.problemAt(draft.path, '').line,
    definition: { ...keys, ...(lets.length > 0 && { let: Object.fromEntries(lets) }) },
    isCompiled: expressions.every((expression) => expression.isCompiled),
    when,
    needs,
    check,
    message,
    quoted: Object.fromEntries(
      parser.written.map(({ key, source }) => [key, `\`${source.trim().replace(/\s+/g, ' ').slice(0, 300)}\``]),
    ),
    written: parser.written,
    asks: asksOf(parser.written),
    examples: tests,
    draft,
  };
}

/** The values of `tool = 'a'`, `tool in ['a', 'b']`, or several of those joined by `or`. */
function selected(wrapped: Node, field: string): string[] | undefined {
  const node = unwrap(wrapped);
  const options = sidesOf(node, 'or')?.map((side) => selected(side, field));
  if (options) return options.every((option) => option !== undefined) ? options.flat() : undefined;
  const [left, right] = sidesOf(node, '=', 'in') ?? [];
  const values = left && right && namesOf(left)?.join() === field ? stringsOf(right) : undefined;
  return node.value === 'in' || values?.length === 1 ? values : undefined;
}

/**
 * Moves tests of `tool` and `kind` to the front of `a and b and …`, so that wherever the author put them, another
 * tool's odd or missing arguments are never read. Returns the values that can match.
 */
function putSelectorsFirst(ast: Node): Pick<Predicate, 'tools' | 'kinds'> {
  const conjuncts = conjunctsOf(ast);
  const selectors = conjuncts.filter((conjunct) => selected(conjunct, 'tool') ?? selected(conjunct, 'kind'));
  const ordered = [...selectors, ...conjuncts.filter((conjunct) => !selectors.includes(conjunct))];
  const refill = (node: Node): Node => {
    const and = unwrap(node);
    const sides = sidesOf(and, 'and');
    if (!sides) return ordered.shift() as Node;
    [and.lhs, and.rhs] = sides.map(refill);
    return node;
  };
  refill(ast);
  const valuesOf = (field: string): string[] | undefined => {
    const values = selectors.map((selector) => selected(selector, field)).find(Boolean);
    return values && [...new Set(values)];
  };
  return { tools: valuesOf('tool'), kinds: valuesOf('kind') };
}

/** Whether a predicate names the `kind` or `text` of the step that it tests. */
function namesMessages({ ast, fields }: Written, all: Written[], testsOwnStep: boolean): boolean {
  const isMessageField = (name: unknown): boolean => name === 'kind' || name === 'text';
  if (fields.some(({ name, owner }) => owner.isContext && owner.kind === 'step' && isMessageField(name))) return true;
  if (!testsOwnStep) return false;
  return descendants(ast).some(({ steps, binding }) => {
    const used = typeof binding === 'object' && all.find((written) => written.ast === (binding as Let).ast);
    return used ? namesMessages(used, all, true) : steps?.[0]?.binding === 'step' && isMessageField(steps[1]?.value);
  });
}
