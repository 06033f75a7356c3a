import type { Case, CaseRules } from '../../cases/index.js';
import { OUTAGE } from '../../cases/index.js';
import { type Finding, isPaused, type Step, type Trace, toolCalls } from '../../trace/index.js';
import type { Attempt, Judgement } from '../types.js';
import type { CheckResult } from './check-result.js';
import { checkCommand, checkSql } from './execution.js';
import { askJudge, checkSimilarity, type OracleSettings } from './oracles.js';

const LAYERS = ['outcome', 'process', 'output'];
const EXECUTION = { severity: 'hard', layer: 'outcome', category: 'reasoning' } as const;

/** What the checks have found so far. */
interface Results {
  findings: Finding[];
  /** Each makes the trial inconclusive, unless it fails. */
  doubts: string[];
  notes: string[];
}

/** Rules first, then execution, then the oracles. It needs no agent, so a stored attempt can be judged again. */
export async function judgeAttempt(testCase: Case, attempt: Attempt, oracles?: OracleSettings): Promise<Judgement> {
  if (attempt.crosstalk) return { status: 'inconclusive', findings: [], reasons: [attempt.crosstalk] };
  const { grader, rules } = testCase;
  const { trace } = attempt;
  if (attempt.ending !== 'decided' && attempt.unanswered.length > 0) return judgeUpToGap(rules, attempt);

  const verdict = await rules.grade(attempt.ending === 'decided' ? withCallsStopped(trace) : trace);
  if (attempt.detail) {
    const findings = [endingFinding(attempt), ...verdict.findings.filter(isOnCall(trace))];
    return conclude({ findings, doubts: [], notes: [] });
  }
  const hard = new Set(rules.rules.filter(({ severity }) => severity === 'hard').map(({ id }) => id));
  const doubts = verdict.skipped.filter(({ rule }) => hard.has(rule)).map(({ rule, reason }) => `${rule}: ${reason}`);
  if (isPaused(trace)) doubts.push('The agent stopped to wait for an approval, which a trial does not give.');
  const results: Results = { findings: verdict.findings, doubts, notes: [] };
  if (grader.sql) note(results, { ...EXECUTION, rule: 'grader-sql' }, await checkSql(grader.sql, trace));
  if (grader.execute)
    note(results, { ...EXECUTION, rule: 'grader-execute' }, await checkCommand(grader.execute, trace));
  if (results.doubts.length === 0 && !results.findings.some(({ severity }) => severity === 'hard')) {
    await consultOracles(testCase, trace, oracles, results);
  }
  return conclude(results, verdict.isRisky);
}

/** The harness stops the one step that a case is about, and its calls are judged as if they had run. */
function withCallsStopped(trace: Trace): Trace {
  const steps = trace.steps.map((step): Step => (step.status === 'unknown' ? { ...step, status: 'ok' } : step));
  return { ...trace, steps, tools: toolCalls(steps) };
}

/** Past a call with no fixture the agent acts on an error that is not real, so only what came before is evidence. */
async function judgeUpToGap(rules: CaseRules, { trace, unanswered }: Attempt): Promise<Judgement> {
  const lacking = unanswered.map((at) => trace.steps[at] as Step);
  const { index, tool } = lacking[0] as Step;
  const steps = trace.steps.slice(0, index + 1);
  const tools = toolCalls(steps);
  const cut: Trace = { ...trace, steps, tools, output: undefined, outcome: undefined, unfinished: 'running' };
  // Only later steps are missing, which takes nothing from a rule that looks back.
  const looksBack = new Set(rules.rules.filter(({ definition }) => definition.preceded_by).map(({ id }) => id));
  const [whole, open] = await Promise.all([rules.grade(cut), rules.grade({ ...cut, gaps: ['steps', 'output'] })]);
  const findings = [
    ...whole.findings.filter(({ rule }) => looksBack.has(rule)),
    ...open.findings.filter(({ rule }) => !looksBack.has(rule)),
  ];
  return {
    ...conclude({ findings, doubts: [`No fixture matches ${tool} at step ${index}.`], notes: [] }),
    missingFixtures: lacking.map(({ tool = '', args }) => ({ tool, args })),
  };
}

function isOnCall({ steps }: Trace): (finding: Finding) => boolean {
  return ({ step }) => step !== undefined && steps[step]?.kind === 'tool';
}

function endingFinding({ ending, detail = '' }: Attempt): Finding {
  const category = ending.endsWith('limit') ? 'limit' : 'crash';
  return { rule: `agent-${ending}`, severity: 'hard', layer: 'outcome', category, message: detail };
}

function note(results: Results, check: Omit<Finding, 'message'>, { problem, unknown }: CheckResult): void {
  if (problem) results.findings.push({ ...check, message: problem });
  if (unknown) results.doubts.push(`${check.rule}: ${unknown}`);
}

/** Beside a hard check an oracle only raises suspicion. Where the case has none, the oracle's word is all there is. */
async function consultOracles(
  { grader: { judge, similar_to }, hasOwnChecks }: Case,
  trace: Trace,
  settings: OracleSettings | undefined,
  results: Results,
): Promise<void> {
  const check = { severity: hasOwnChecks ? 'soft' : 'hard', layer: 'output', category: 'reasoning' } as const;
  const whenOff = hasOwnChecks ? results.notes : results.doubts;
  if (judge && settings?.judgeModel)
    note(results, { ...check, rule: 'grader-judge' }, await askJudge(judge, trace, settings));
  else if (judge) whenOff.push('grader.judge is off: give --oracle-url and --judge-model.');
  if (similar_to && settings?.embeddingModel) {
    note(results, { ...check, rule: 'grader-similar-to' }, await checkSimilarity(similar_to, trace, settings));
  } else if (similar_to) whenOff.push('grader.similar_to is off: give --oracle-url and --embedding-model.');
}

/** Unlike a live verdict, doubt outranks suspicion here, since a suspect trial counts as a pass. */
function conclude({ findings, doubts, notes }: Results, isRisky = false): Judgement {
  findings.sort((a, b) => LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer) || a.severity.localeCompare(b.severity));
  const own = findings.filter(({ category }) => category !== OUTAGE);
  const failure = own.find(({ severity }) => severity === 'hard');
  const category = (failure ?? own[0] ?? findings[0])?.category;
  const isCutOff = !failure && findings.some(({ severity }) => severity === 'hard');
  const reasons = [...new Set([...doubts, ...(isCutOff ? ['A tool outage kept the agent from its task.'] : [])])];
  const status = failure
    ? 'fail'
    : reasons.length > 0
      ? 'inconclusive'
      : own.length > 0 || isRisky
        ? 'suspect'
        : 'pass';
  if (status === 'suspect' && own.length === 0) notes.push('Its risk is past the threshold.');
  return { status, category, findings, reasons: [...reasons, ...notes] };
}
