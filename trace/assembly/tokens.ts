import type { Trace } from '../types.js';
import type { ModelCall } from './model-calls.js';
import type { Node } from './tree.js';

type Tokens = NonNullable<Trace['tokens']>;

/**
 * Counts each model call once: a span's count stands only where no span inside it has one. A count that is missing is
 * not 0, so without one the total is that of the outermost agents, or unknown.
 */
export function countTokens(nodes: readonly Node[], calls: readonly ModelCall[]): Tokens | undefined {
  const duplicates = new Set(calls.filter((call) => call.isDuplicate).flatMap((call) => call.nodes));
  const covered = new Set<Node | undefined>();
  const counts: Tokens[] = [];
  for (const node of nodes.toReversed()) {
    if ((node.role !== 'model' && node.role !== 'agent') || duplicates.has(node)) continue;
    const tokens = covered.has(node) ? undefined : tokensOf(node);
    if (tokens) counts.push(tokens);
    if (tokens || covered.has(node)) covered.add(node).add(node.host);
  }
  const isCounted = ({ nodes: [node], isDuplicate }: ModelCall): boolean =>
    isDuplicate || covered.has(node) || node.dialect.failure(node.span) !== undefined;
  if (calls.every(isCounted)) return sum(counts);
  return sum(nodes.flatMap((node) => (node.role === 'agent' && !node.host && tokensOf(node)) || []));
}

function tokensOf({ dialect, span }: Node): Tokens | undefined {
  const { input, output } = dialect.tokens(span) ?? {};
  return input === undefined || output === undefined ? undefined : { input, output };
}

function sum(counts: readonly Tokens[]): Tokens | undefined {
  if (counts.length === 0) return undefined;
  return counts.reduce((total, { input, output }) => ({ input: total.input + input, output: total.output + output }));
}
