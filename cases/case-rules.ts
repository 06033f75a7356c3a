import {
  compileRules,
  declare,
  gradeDeclared,
  type Rule,
  type RuleDefinition,
  RuleFileError,
  type RuleSet,
  type WrittenDeclarations,
  writeDeclarations,
} from '../rules/index.js';
import type { Trace, Verdict } from '../trace/index.js';
import type { CaseSource } from './case-files.js';

export interface OwnRule {
  rule: RuleDefinition;
  /** Where the case's file has it, or the shorthand that it stands for. */
  place: CaseSource['path'];
}

/** A case's own rules over the shared ones. The two sets stay apart, so that the shared one is compiled once. */
export interface CaseRules {
  hash: string;
  rules: readonly Rule[];
  /** The trace as these rules see it. */
  declare(trace: Trace): Promise<Trace>;
  grade(trace: Trace): Promise<Pick<Verdict, 'findings' | 'skipped'> & { isRisky: boolean }>;
}

/** An own rule, or declaration, takes the place of a shared one with its name. Mistakes gather on the case's file. */
export function caseRules(
  source: CaseSource,
  written: OwnRule[],
  declarations: WrittenDeclarations | undefined,
  shared: RuleSet | undefined,
): CaseRules {
  const own = written.length > 0 ? compileOwn(source.yaml, written) : undefined;
  const declaring = declarations ? compileDeclarations(source, declarations, shared) : shared;
  const applies = (id: string): boolean => !written.some(({ rule }) => rule.id === id);
  return {
    hash: `${own?.hash} ${shared?.hash}${declarations ? ` ${declaring?.hash}` : ''}`,
    rules: [...(own?.rules ?? []), ...(shared?.rules.filter(({ id }) => applies(id)) ?? [])],
    declare: async (trace) => declare(trace, declaring),
    async grade(recorded) {
      const trace = await declare(recorded, declaring);
      const [first, second] = await Promise.all([own, shared].map((set) => set && gradeDeclared(trace, set)));
      return {
        findings: [...(first?.findings ?? []), ...(second?.findings.filter(({ rule }) => applies(rule)) ?? [])],
        skipped: [...(first?.skipped ?? []), ...(second?.skipped.filter(({ rule }) => applies(rule)) ?? [])],
        isRisky: second?.status === 'suspect' && second.findings.length === 0,
      };
    },
  };
}

function compileDeclarations(
  { yaml, path }: CaseSource,
  own: WrittenDeclarations,
  shared?: RuleSet,
): RuleSet | undefined {
  const below = shared ? writeDeclarations(shared.declarations) : {};
  const text = JSON.stringify({ tools: { ...below.tools, ...own.tools }, prices: { ...below.prices, ...own.prices } });
  try {
    return compileRules([{ path: yaml.file, text }]);
  } catch (error) {
    if (!(error instanceof RuleFileError)) throw error;
    for (const { rule = '', message } of error.problems)
      yaml.report([...path, 'declarations', 'tools', rule], message, { rule });
    return undefined;
  }
}

function compileOwn(yaml: CaseSource['yaml'], written: OwnRule[]): RuleSet | undefined {
  const text = JSON.stringify({ rules: written.map(({ rule }) => rule) }, null, 1);
  try {
    return compileRules([{ path: yaml.file, text }]);
  } catch (error) {
    if (!(error instanceof RuleFileError)) throw error;
    // The lines are those of `text`, where a rule's keys are indented by three.
    const keys = text.split('\n').map((line) => /^ {3}"(\w+)"/.exec(line)?.[1]);
    for (const { rule: id, line, message } of error.problems) {
      const place = written.findLast(({ rule }) => rule.id === id)?.place ?? [];
      const key = keys.slice(0, line).findLast(Boolean) ?? 'id';
      yaml.report([...place, key], message.replace(/ at \S+:\d+\..*/, '. Rename one.'), { rule: id });
    }
    return undefined;
  }
}
