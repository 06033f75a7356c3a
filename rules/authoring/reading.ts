import { descendants, filtersOf, inline, type Node, sidesOf, stringsOf, unwrap } from '../expression/ast.js';
import { type Shape, shapeOfField } from '../expression/references.js';
import type { Problem } from '../files/problems.js';
import { startOf, type Written } from '../parse-rule.js';
import type { RunnableRule } from '../rule.js';

/** One node of one expression of a rule, with what can be said of it without a trace. */
export class Reading {
  readonly rule: RunnableRule;
  readonly written: Written;
  readonly node: Node;

  constructor(rule: RunnableRule, written: Written, node: Node) {
    this.rule = rule;
    this.written = written;
    this.node = node;
  }

  static allOf(rules: readonly RunnableRule[]): Reading[] {
    return rules.flatMap((rule) =>
      rule.written.flatMap((written) => descendants(written.ast).map((node) => new Reading(rule, written, node))),
    );
  }

  problem(message: string, node = this.node): Problem {
    const { yaml, path, offset, ast } = this.written;
    const at = descendants(ast).includes(node) ? node : this.node;
    return yaml.problemAt(path, message, { rule: this.rule.id, offset: offset + startOf(at) });
  }

  /** The field that a path ends with, and what it is read from. */
  fieldOf(node: Node): { name: string; owner: Shape } | undefined {
    const last = unwrap(node).steps?.at(-1) ?? node;
    return this.rule.written.flatMap(({ fields }) => fields).find((field) => field.node === last);
  }

  /** `args.order.id`, when a path ends in arguments, a result, the outcome or attributes. */
  dataPathOf(node: Node): string[] | undefined {
    const field = this.fieldOf(node);
    return field && shapeOfField(field.owner, field.name).path;
  }

  /** Whether a path goes through a list of steps without picking one. */
  givesMany(node: Node): boolean {
    const path = inline(node);
    return (path.steps ?? [path]).reduce((many, step) => {
      if (filtersOf(step).some((filter) => filter.type === 'number')) return false;
      if (typeof step.binding === 'object') return this.givesMany(step.binding.ast);
      const field = step.type === 'name' ? this.fieldOf(step) : undefined;
      const isList = field && field.owner.kind === 'trace' && shapeOfField(field.owner, field.name).kind === 'step';
      return many || isList || step.binding === 'before' || step.binding === 'after';
    }, false);
  }

  /** The texts that this node compares a step's field with, as in `tool = 'a'` and `'a' in tools.tool`. */
  textsComparedWith(name: string): { texts: string[]; at: Node } | undefined {
    const sides = sidesOf(this.node, '=', '!=', 'in');
    const place = sides?.findIndex((side) => {
      const field = this.fieldOf(side);
      return field?.name === name && field.owner.kind === 'step';
    });
    const at = place === undefined || place === -1 ? undefined : sides?.[1 - place];
    const texts = at && stringsOf(at);
    return at && texts ? { texts, at } : undefined;
  }
}
