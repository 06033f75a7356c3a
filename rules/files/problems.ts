import { distance } from 'fastest-levenshtein';

export interface Problem {
  file: string;
  line: number;
  column: number;
  rule?: string;
  message: string;
}

export function formatProblem({ file, line, column, rule, message }: Problem): string {
  return `${file}:${line}:${column}  ${rule === undefined ? '' : `${rule}: `}${message}`;
}

/** Everything that is wrong with a set of files, each problem once, in reading order. */
export class RuleFileError extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    const ordered = inReadingOrder(problems);
    super(ordered.map((problem) => formatProblem(problem).replace(/\p{Cc}+/gu, ' ')).join('\n'));
    this.name = 'RuleFileError';
    this.problems = ordered;
  }
}

export function inReadingOrder(problems: Problem[]): Problem[] {
  const files = [...new Set(problems.map(({ file }) => file))];
  const distinct = new Map(problems.map((problem) => [formatProblem({ ...problem, rule: undefined }), problem]));
  return [...distinct.values()].sort(
    (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column,
  );
}

/** ` Did you mean "x"?`, or nothing when no name is close. */
export function didYouMean(written: string, names: Iterable<string>, prefix = ''): string {
  const fold = (name: string): string => name.slice(0, 100).toLowerCase().replace(/[-_]/g, '');
  const word = fold(written);
  const scored = [...names].map((name) => {
    const other = fold(name);
    const isPart = Math.min(word.length, other.length) >= 3 && (word.startsWith(other) || other.startsWith(word));
    return { name, edits: Math.min(distance(word, other), isPart ? 2 : Number.POSITIVE_INFINITY) };
  });
  const [best] = scored.sort((a, b) => a.edits - b.edits);
  const isClose = best && best.edits <= Math.max(2, word.length / 3) && best.edits < word.length;
  return isClose ? ` Did you mean "${prefix}${best.name}"?` : '';
}
