import { compileRules, grade, type Rule, type RuleDefinition, RuleFileError, type RuleSet } from '../rules/index.js';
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
  grade(trace: Trace): Promise<Pick<Verdict, 'findings' | 'skipped'> & { isRisky: boolean }>;
}

/** An own rule takes the place of a shared rule with its id. Mistakes gather on the case's file. */
export function caseRules({ yaml }: CaseSource, written: OwnRule[], shared: RuleSet | undefined): CaseRules {
  const own = written.length > 0 ? compileOwn(yaml, written) : undefined;
  const applies = (id: string): boolean => !written.some(({ rule }) => rule.id === id);
  return {
    hash: `${own?.hash} ${shared?.hash}`,
    rules: [...(own?.rules ?? []), ...(shared?.rules.filter(({ id }) => applies(id)) ?? [])],
    async grade(trace) {
      const [first, second] = await Promise.all([own, shared].map((set) => set && grade(trace, set)));
      return {
        findings: [...(first?.findings ?? []), ...(second?.findings.filter(({ rule }) => applies(rule)) ?? [])],
        skipped: [...(first?.skipped ?? []), ...(second?.skipped.filter(({ rule }) => applies(rule)) ?? [])],
        isRisky: second?.status === 'suspect' && second.findings.length === 0,
      };
    },
  };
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
