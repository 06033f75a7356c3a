/** A node of ClickHouse's own parse of a query. */
export interface SyntaxNode {
  kind: string;
  /** Of a function, an identifier or a table. */
  name: string;
  alias?: string;
  parent?: SyntaxNode;
  children: SyntaxNode[];
}

const LINE = /^( *)(\S*) ?(.*?)(?: \(alias (.*?)\))?(?: \(children \d+\))?$/s;

/** Every node in the output of `EXPLAIN AST`, which gives each a line, indented by its depth. */
export function readSyntaxTree(lines: string[]): SyntaxNode[] {
  const path: SyntaxNode[] = [];
  return lines.map((line) => {
    // A literal can be long, and nothing in it matters.
    const [, indent = '', kind = '', name = '', alias] = LINE.exec(/^ *Literal /.exec(line)?.[0] ?? line) ?? [];
    const node: SyntaxNode = { kind, name, alias, parent: path[indent.length - 1], children: [] };
    node.parent?.children.push(node);
    path[indent.length] = node;
    return node;
  });
}
