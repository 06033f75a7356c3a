import { asText } from '../trace/index.js';
import { type Binding, calleeOf, descendants, type Let, type Node, parse } from './expression/ast.js';
import { FUNCTION_NAMES } from './expression/builtins.js';
import { compilePattern } from './expression/pattern.js';
import {
  FIELDS,
  OTHER,
  type References,
  type Resolver,
  resolveReferences,
  type Shape,
} from './expression/references.js';
import type { Draft, DraftLet, Origin } from './files/drafts.js';
import { didYouMean } from './files/problems.js';
import { FUNCTIONS } from './functions/index.js';

const MAX_EXPRESSION_LENGTH = 100_000;
const STEP_VARIABLES = ['step', 'before', 'after'];

/** One expression of a rule, parsed, with the place where it was written. */
export interface Written extends Origin, References {
  /** The rule's key, or `let`. */
  key: string;
  source: string;
  /** Where `source` starts within its YAML value. */
  offset: number;
  ast: Node;
}

/** What an expression is evaluated on, and whether a step is being checked. */
export type Setting = 'trace' | 'step';

interface ParsedLet {
  binding: Let;
  shape: Shape;
}

/** Parses the expressions of one rule, and the `let`s that they use. Problems gather on the files. */
export class RuleParser {
  readonly written: Written[] = [];
  readonly usedLets = new Map<string, ParsedLet | 'parsing'>();
  readonly #draft: Draft;
  readonly #hasSteps: boolean;

  constructor(draft: Draft) {
    const { each, forbid, require } = draft.definition;
    this.#draft = draft;
    this.#hasSteps = (each ?? forbid ?? require) !== undefined;
  }

  originOf(key: string): Origin {
    return this.#draft.overridden.get(key) ?? { yaml: this.#draft.yaml, path: [...this.#draft.path, key] };
  }

  parse(key: string, source: string, setting: Setting, offset = 0): Written | undefined {
    const text = { ...this.originOf(key), key, source, offset };
    const ast = this.#parseText(text);
    if (!ast) return undefined;
    const written = this.#resolve({ ...text, ast }, setting);
    for (const node of setting === 'trace' ? descendants(ast).filter(isOfStep) : []) {
      const fix = this.#hasSteps ? `"${key}" is about the whole trace` : 'the rule has no "each"';
      this.#report(written, node, `$${node.value} needs a step, and ${fix}.`);
    }
    return written;
  }

  #parseText(text: Text): Node | undefined {
    const { source, yaml, path, key } = text;
    const comment = key === 'message' ? undefined : yaml.commentAfter(path);
    const report = (offset: number, message: string): undefined =>
      void yaml.report(path, message, { rule: this.#draft.definition.id, offset: text.offset + offset });
    if (comment?.startsWith('#$')) {
      return report(source.length, `YAML drops "${comment}" as a comment. Remove the space before "#".`);
    }
    if (source.length > MAX_EXPRESSION_LENGTH)
      return report(0, `an expression may have ${MAX_EXPRESSION_LENGTH} characters.`);
    try {
      const ast = parse(source);
      for (const { value } of descendants(ast)) if (value instanceof RegExp) compilePattern(value.source, value.flags);
      return ast;
    } catch (error) {
      if (error instanceof RangeError)
        return report(0, 'the expression is nested too deeply. Name its parts with "let".');
      const { message, position = 0, token = '' } = error as { message: string; position?: number; token?: unknown };
      const start = token === '(end)' ? position : position - String(token).length;
      return report(Math.max(start, 0), `${message.replace(/\.?$/, '.')}${syntaxFix(source, comment)}`);
    }
  }

  #resolve(text: Text & { ast: Node }, context: Setting): Written {
    const references = resolveReferences(text.ast, { kind: context, isContext: true }, this.#resolver);
    const written = { ...text, ...references };
    this.written.push(written);
    for (const { node, name, owner } of references.fields) {
      const known = owner.kind === 'data' || owner.kind === 'other' ? undefined : FIELDS[owner.kind];
      if (!known || known.includes(name)) continue;
      const path = descendants(text.ast).find(({ steps }) => steps?.includes(node))?.steps ?? [];
      const names = path.map((step) => (step.type === 'variable' ? `$${step.value}` : step.value));
      const within =
        path.length > 1 && names.every((part) => typeof part === 'string') ? ` in \`${names.join('.')}\`` : '';
      const isValue = descendants(text.ast).some(
        ({ value, rhs }) => value === '=' && rhs?.steps?.[0] === node && !within,
      );
      const fix = isValue ? ` If it is a text, put it in quotes: '${name}'.` : this.#fieldFix(name, owner, known);
      this.#report(written, node, `unknown field "${name}"${within}.${fix}`);
    }
    for (const node of references.free.filter(({ value }) => !FUNCTION_NAMES.includes(value as string))) {
      const name = node.value as string;
      const isCalled = descendants(text.ast).some(({ procedure }) => procedure === node);
      const names = isCalled ? FUNCTION_NAMES : ['trace', ...STEP_VARIABLES, ...this.#draft.lets.keys()];
      const unknown = `unknown ${isCalled ? 'function' : 'variable'} "$${name}".${didYouMean(name, names, '$')}`;
      this.#report(written, node, name === 'eval' ? '$eval is off: it would run trace data as code.' : unknown);
    }
    return written;
  }

  #fieldFix(name: string, { kind }: Shape, known: string[]): string {
    if (FUNCTION_NAMES.includes(name) || this.#draft.lets.has(name) || ['trace', ...STEP_VARIABLES].includes(name)) {
      return ` Did you mean "$${name}"?`;
    }
    if (kind === 'step' && FIELDS.trace.includes(name)) return ` This reads a step. Did you mean "$trace.${name}"?`;
    if (kind === 'trace' && FIELDS.step.includes(name)) return ` This reads the trace. Use "each", or "tools.${name}".`;
    const renamed = { arguments: 'args', name: 'tool', answer: 'output', task: 'input', content: 'text' }[name];
    if (typeof renamed === 'string' && known.includes(renamed)) return ` Did you mean "${renamed}"?`;
    return didYouMean(name, known) || ` The fields are: ${known.join(', ')}.`;
  }

  readonly #resolver: Resolver = (name) => {
    if (name === 'trace') return { binding: 'trace', shape: { kind: 'trace' } };
    if (STEP_VARIABLES.includes(name)) return { binding: name as Binding, shape: { kind: 'step' } };
    const draft = this.#draft.lets.get(name);
    if (!draft) return undefined;
    const known = this.usedLets.get(name);
    if (known !== 'parsing') return known ?? this.#parseLet(name, draft);
    draft.yaml.report(draft.path, `"${name}" is defined by itself. For recursion, bind a function with := inside it.`, {
      rule: this.#draft.definition.id,
    });
    return { binding: 'local', shape: OTHER };
  };

  /** In a rule about steps, a `let` is about the step, unless it names fields that only the trace has. */
  #parseLet(name: string, { yaml, path, value }: DraftLet): ParsedLet {
    this.usedLets.set(name, 'parsing');
    const text = {
      yaml,
      path,
      key: 'let',
      offset: 0,
      source: asText(value),
    };
    const ast = this.#parseText(text) ?? parse('null');
    const { fields } = resolveReferences(ast, { kind: 'other', isContext: true }, this.#resolver);
    const bare = fields.filter(({ owner }) => owner.isContext).map((field) => field.name);
    const namesOnly = (own: string[], other: string[]): boolean =>
      bare.some((it) => own.includes(it) && !other.includes(it));
    const namesStep = namesOnly(FIELDS.step, FIELDS.trace);
    const context = this.#hasSteps && (namesStep || !namesOnly(FIELDS.trace, FIELDS.step)) ? 'step' : 'trace';
    const { shape } = this.#resolve({ ...text, ast }, context);
    const nodes = descendants(ast);
    const needsStep = (context === 'step' && namesStep) || nodes.some(isOfStep);
    const usesContext = context === 'step' && (bare.length > 0 || nodes.some(mayReadStep));
    const perStep =
      needsStep || usesContext || nodes.some(({ binding }) => typeof binding === 'object' && binding.perStep);
    const parsed = { binding: { name, ast, context, perStep, needsStep } satisfies Let, shape };
    this.usedLets.set(name, parsed);
    return parsed;
  }

  #report({ yaml, path, offset }: Text, node: Node, message: string): void {
    yaml.report(path, message, { rule: this.#draft.definition.id, offset: offset + startOf(node) });
  }
}

type Text = Pick<Written, 'yaml' | 'path' | 'key' | 'source' | 'offset'>;

/** Where a node starts in its expression. */
export function startOf(node: Node): number {
  const [first] = node.steps ?? [];
  const token = first ?? node.procedure ?? (node.type === 'binary' ? (node.lhs as Node) : undefined);
  if (token) return startOf(token);
  const quoting = { variable: 1, string: 2 }[node.type] ?? 0;
  return Math.max((node.position ?? 0) - String(node.value ?? '').length - quoting, 0);
}

/** Besides fields: the context itself, or a helper, which looks back from the step being checked. */
function mayReadStep(node: Node): boolean {
  if (node.type === 'variable') return node.value === '' || node.value === '$';
  const isImplicit = node.type === 'function' && node.arguments?.length === 0;
  return isImplicit || Object.hasOwn(FUNCTIONS, calleeOf(node) ?? '') || ['wildcard', 'descendant'].includes(node.type);
}

const SYNTAX_FIXES: [RegExp, string][] = [
  [/==/, 'Equality is "=".'],
  [/&&|\bAND\b/, 'Write "and".'],
  [/\|\||\bOR\b/, 'Write "or".'],
  [/\bnot\s+in\b/, 'Write "$not(a in b)".'],
  [/(^|[\s(])(not\s|!(?!=))/, 'Write "$not(…)".'],
  [/<>/, 'Write "!=".'],
  [/[“”‘’]/, 'Use straight quotes.'],
  [/\/[gsuy]+[im]*\s*[),]/, 'A regex takes only the flags i and m.'],
];

function syntaxFix(source: string, comment: string | undefined): string {
  if (/'[^'/]*(?<!\\)\\[dswDSW.]/.test(source)) return ' Write a pattern as /regex/, or double each backslash.';
  const code = source.replace(/'[^']*'|"[^"]*"/g, "''");
  const fix = SYNTAX_FIXES.find(([pattern]) => pattern.test(code))?.[1];
  if (fix) return ` ${fix}`;
  return comment ? ' YAML reads " #" as the start of a comment: put the whole expression in double quotes.' : '';
}

function isOfStep({ binding }: Node): boolean {
  return typeof binding === 'object' ? binding.needsStep : STEP_VARIABLES.includes(binding ?? '');
}
