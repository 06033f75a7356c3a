import { grade } from '../../rules/index.js';
import type { Finding, Step, Trace } from '../../trace/index.js';
import type { Case } from '../cases/case.js';
import { type Attempt, type Judgement, OUTAGE } from '../types.js';
import type { CheckResult } from './check-result.js';
import { checkCommand, checkSql } from './execution.js';
import { askJudge, checkSimilarity, type OracleSettings } from './oracles.js';

const LAYERS = ['outcome', 'process', 'output'];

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
  const lacking = attempt.ending === 'decided' ? [] : attempt.unanswered.map((at) => attempt.trace.steps[at] as Step);
  const [firstLacking] = lacking;
  const trace = firstLacking ? cutAfter(attempt.trace, firstLacking) : attempt.trace;

  const verdict = await grade(trace, rules);
  const results: Results = { findings: [...verdict.findings], doubts: [], notes: [] };
  if (firstLacking) results.doubts.push(`No fixture matches ${firstLacking.tool} at step ${firstLacking.index}.`);
  else if (attempt.detail) results.findings = [endingFinding(attempt), ...verdict.findings.filter(isOnCall(trace))];
  else {
    const hard = new Set(rules.rules.filter(({ severity }) => severity === 'hard').map(({ id }) => id));
    for (const { rule, reason } of verdict.skipped) if (hard.has(rule)) results.doubts.push(`${rule}: ${reason}`);
    if (grader.sql) note(results, 'grader-sql', 'hard', await checkSql(grader.sql, trace));
    if (grader.execute) note(results, 'grader-execute', 'hard', await checkCommand(grader.execute, trace));
    if (results.doubts.length === 0 && !results.findings.some(({ severity }) => severity === 'hard')) {
      await consultOracles(testCase, trace, oracles, results);
    }
  }

  const judgement = conclude(results, verdict.status === 'suspect' && verdict.category !== OUTAGE);
  if (!firstLacking) return judgement;
  return { ...judgement, missingFixtures: lacking.map(({ tool = '', args }) => ({ tool, args })) };
}

/** Past a call with no fixture the agent acts on an error that is not real, so only what came before is evidence. */
function cutAfter(trace: Trace, last: Step): Trace {
  const steps = trace.steps.slice(0, last.index + 1);
  const tools = steps.filter(({ kind }) => kind === 'tool');
  return {
    ...trace,
    steps,
    tools,
    output: undefined,
    outcome: undefined,
    gaps: ['steps', 'output'],
    unfinished: 'running',
  };
}

function isOnCall({ steps }: Trace): (finding: Finding) => boolean {
  return ({ step }) => step !== undefined && steps[step]?.kind === 'tool';
}

function endingFinding({ ending, detail = '' }: Attempt): Finding {
  const category = ending.endsWith('limit') ? 'limit' : 'crash';
  return { rule: `agent-${ending}`, severity: 'hard', layer: 'outcome', category, message: detail };
}

function note(results: Results, rule: string, severity: Finding['severity'], { problem, unknown }: CheckResult): void {
  const layer = /sql|execute/.test(rule) ? 'outcome' : 'output';
  if (problem) results.findings.push({ rule, severity, layer, category: 'reasoning', message: problem });
  if (unknown) results.doubts.push(`${rule}: ${unknown}`);
}

/** Beside a hard check an oracle only raises suspicion. Where the case has none, the oracle's word is all there is. */
async function consultOracles(
  { grader: { judge, similar_to }, hasOwnChecks }: Case,
  trace: Trace,
  settings: OracleSettings | undefined,
  results: Results,
): Promise<void> {
  const severity = hasOwnChecks ? 'soft' : 'hard';
  const whenOff = hasOwnChecks ? results.notes : results.doubts;
  if (judge && settings?.judgeModel) note(results, 'grader-judge', severity, await askJudge(judge, trace, settings));
  else if (judge) whenOff.push('grader.judge is off: give --oracle-url and --judge-model.');
  if (similar_to && settings?.embeddingModel) {
    note(results, 'grader-similar-to', severity, await checkSimilarity(similar_to, trace, settings));
  } else if (similar_to) whenOff.push('grader.similar_to is off: give --oracle-url and --embedding-model.');
}

/** Unlike a live verdict, doubt outranks suspicion here, since a suspect trial counts as a pass. */
function conclude({ findings, doubts, notes }: Results, isRisky: boolean): Judgement {
  findings.sort((a, b) => LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer));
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
