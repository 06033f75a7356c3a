import type { Standing } from './functions.js';
import { QueryError } from './limits.js';
import type { SyntaxNode } from './syntax-tree.js';
import { VIEW_NAMES } from './views.js';

/** What the names in a query could mean to the engine. */
export interface Catalog {
  /** All that the database holds besides the views. */
  hiddenTables: Set<string>;
  standingOf(functionName: string): Standing;
}

const NODE_KINDS = new Set(
  `SelectWithUnionQuery SelectIntersectExceptQuery SelectQuery Subquery WithElement ExpressionList Function Identifier
  Literal Asterisk QualifiedAsterisk ColumnsRegexpMatcher ColumnsListMatcher ColumnsTransformerList
  ColumnsExceptTransformer ColumnsReplaceTransformer ColumnsReplaceTransformer::Replacement TablesInSelectQuery
  TablesInSelectQueryElement TableExpression TableIdentifier TableJoin ArrayJoin OrderByElement InterpolateElement
  WindowListElement WindowDefinition`.split(/\s+/),
);
const KEYWORD_OF_KIND: Record<string, string> = { Set: 'SETTINGS', ColumnsApplyTransformer: 'APPLY' };
const QUOTED = /'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/gs;
const LONGEST_NAME = 1000;
const ONLY_VIEWS = `A query can read only the views ${VIEW_NAMES.join(', ')}.`;

export const ONLY_SELECT = 'Only one SELECT can be run, with no FORMAT, SETTINGS or INTO OUTFILE.';

/** Checks a statement as ClickHouse has formatted it, before anything more is done with it. */
export function checkStatement(formatted: string): void {
  if (!/^\(*(SELECT|WITH) /.test(formatted)) throw new QueryError(ONLY_SELECT);
  // The syntax tree prints names as they are, so one with a line break could pass for several nodes.
  const isOdd = (quoted: string): boolean => quoted.length > LONGEST_NAME || /\\[nr]/.test(quoted);
  if (formatted.match(QUOTED)?.some((quoted) => quoted.startsWith('`') && isOdd(quoted))) {
    throw new QueryError(`A name cannot hold a line break, or more than ${LONGEST_NAME} characters.`);
  }
}

/** Throws unless every node is on the allow-list. Gives the functions that the engine does not have. */
export function checkTree(nodes: SyntaxNode[], catalog: Catalog): string[] {
  const meaningsOf = aliasResolver(nodes);
  const lambdas = new Set(nodes.filter(({ name }) => name === 'lambda').map((node) => node.alias));
  const unknown: string[] = [];
  for (const node of nodes) {
    const { kind, name } = node;
    if (!NODE_KINDS.has(kind)) throw new QueryError(`${KEYWORD_OF_KIND[kind] ?? kind} is not allowed in a query.`);
    if (kind === 'TableIdentifier') checkTables(meaningsOf(name), catalog);
    if (kind !== 'Function') continue;
    if (node.parent?.kind === 'TableExpression') throw new QueryError(`${name}() is not allowed. ${ONLY_VIEWS}`);
    checkFunctions([name], catalog);
    if (catalog.standingOf(name) === 'unknown' && !lambdas.has(name)) unknown.push(name);

    // A bare name is a table in `x IN name`, and a function in `arrayMap(name, xs)`.
    const [first, second] = node.children[0]?.children ?? [];
    if (/^(global)?(not)?in$/i.test(name) && second?.kind === 'Identifier') {
      checkTables(meaningsOf(second.name), catalog);
    }
    if (/^(array|map)(?!Element$|StringConcat$)./i.test(name) && second && first?.kind === 'Identifier') {
      checkFunctions(meaningsOf(first.name), catalog);
    }
  }
  return unknown;
}

// A plain name is looked up in this database alone: if it is no hidden table, it is a view, a WITH or a mistake.
function checkTables(names: Iterable<string>, { hiddenTables }: Catalog): void {
  for (const name of names) {
    if (hiddenTables.has(name)) {
      throw new QueryError(`The name "${name}" is not allowed as a table, even for a WITH. ${ONLY_VIEWS}`);
    }
    if (!/^[\p{L}\p{N}_ -]+$/u.test(name)) throw new QueryError(`The table "${name}" is not allowed. ${ONLY_VIEWS}`);
  }
}

function checkFunctions(names: Iterable<string>, { standingOf }: Catalog): void {
  for (const name of names) {
    if (standingOf(name) === 'refused') throw new QueryError(`The function ${name} is not allowed in a query.`);
  }
}

/** Gives a name and all that it can stand for: after `WITH state AS s`, `s` is that table too. */
function aliasResolver(nodes: SyntaxNode[]): (name: string) => Set<string> {
  const targets = new Map<string, Set<string>>();
  for (const { kind, name, alias } of nodes) {
    if (kind === 'Identifier' && alias) targets.set(alias, (targets.get(alias) ?? new Set<string>()).add(name));
  }
  return (name) => {
    const meanings = new Set([name]);
    for (const meaning of meanings) for (const target of targets.get(meaning) ?? []) meanings.add(target);
    return meanings;
  };
}
