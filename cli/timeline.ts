import colors from 'picocolors';
import { asText, type Finding, groupBy, type Json, type Step, type TraceEntry, type Verdict } from '../trace/index.js';
import { count, paintStatus, plain } from './output.js';

/** Steps kept before and after a finding when a long timeline is folded. */
const CONTEXT = 2;
const FOLD_OVER = 12;

/** A trace for people: its timeline, with each finding under its step. `fold` hides steps far from any finding. */
export function formatTrace(
  { trace, gradable }: TraceEntry,
  verdict?: Verdict | null,
  view: 'whole' | 'fold' = 'whole',
): string {
  const width = Math.max(60, (process.stdout.columns ?? 140) - 16);
  const findings = verdict?.findings ?? [];
  const byStep = groupBy(findings, ({ step }) => step);
  const facts = [
    trace.agent && plain([trace.agent, trace.version].filter(Boolean).join(' '), 60),
    trace.conversationId && `conversation ${plain(trace.conversationId, 60)}`,
    trace.environment && plain(trace.environment, 40),
    trace.user && `user ${plain(trace.user, 60)}`,
    count(trace.tools.length, 'tool call'),
    plain(trace.models.map(({ model }) => model).join(', '), 80),
    trace.tokens && `${trace.tokens.input}/${trace.tokens.output} tokens`,
    trace.cost !== undefined && `$${Number(trace.cost.toPrecision(3))}`,
    verdict && `risk ${Math.round(verdict.risk)}`,
    verdict?.category && plain(verdict.category),
  ];
  const status = verdict ? `${paintStatus(verdict.status, verdict.status.toUpperCase())} ` : '';
  const lines = [`${status}${colors.bold(plain(trace.id))}  ${colors.dim(facts.filter(Boolean).join(' · '))}`];
  if (trace.history?.length) lines.push(colors.dim(`       ${count(trace.history.length, 'step')} in earlier turns`));

  const folds = view === 'fold' && trace.steps.length > FOLD_OVER;
  const isShown = (index: number): boolean =>
    !folds || Array.from({ length: 2 * CONTEXT + 1 }, (_, at) => index - CONTEXT + at).some((near) => byStep.has(near));
  for (const step of trace.steps) {
    const own = byStep.get(step.index) ?? [];
    if (isShown(step.index)) lines.push(...formatStep(step, trace.agent, own, width), ...own.map(formatFinding));
    else if (step.index === 0 || isShown(step.index - 1)) lines.push(colors.dim('       ⋮'));
  }
  lines.push(...(byStep.get(undefined) ?? []).map(formatFinding));
  if (trace.outcome !== undefined) lines.push(`  ${colors.dim('outcome')} ${json(trace.outcome, width)}`);
  if (trace.error) lines.push(`  ${colors.red('error')} ${plain(trace.error, width)}`);
  for (const [name, { value, comment }] of Object.entries(trace.scores)) {
    lines.push(
      `  ${colors.dim('score')} ${plain(name, 60)}: ${json(value, 60)} ${colors.dim(plain(comment ?? '', 200))}`.trimEnd(),
    );
  }
  if (trace.gaps.length > 0) lines.push(colors.blue(`  missing: ${trace.gaps.join(', ')}`));
  if (!gradable) lines.push(colors.blue('  not graded: it has no model, tool or agent span'));
  for (const hint of trace.hints ?? []) lines.push(colors.blue(`  ${plain(hint)}`));
  for (const { rule, reason } of verdict?.skipped ?? [])
    lines.push(colors.dim(`  skipped ${plain(`${rule}: ${reason}`, 300)}`));
  return lines.join('\n');
}

function formatStep(step: Step, lead: string | undefined, findings: Finding[], width: number): string[] {
  const mark = findings.length > 0 ? paintStatus(findings.some(isHard) ? 'fail' : 'suspect', '▶') : ' ';
  const start = `${mark} ${colors.dim(String(step.index).padStart(3))}  `;
  const who = step.agent === undefined || step.agent === lead ? '' : colors.cyan(`[${plain(step.agent, 40)}] `);
  const missing = colors.blue('(not recorded)');
  const part = (field: 'args' | 'result'): string => {
    const value = step[field];
    if (!step.gaps?.includes(field)) return value === undefined ? '' : json(value, width - 20);
    return value === undefined ? missing : `${json(value, width - 30)} ${colors.blue('(in part)')}`;
  };
  if (step.kind !== 'tool') {
    const text = step.text === undefined ? missing : plain(step.text, width);
    return [`${start}${colors.cyan(step.kind === 'user' ? 'user ' : 'agent')}  ${who}${text}`];
  }
  const status = step.status ?? 'unknown';
  const ending = step.error ? plain(step.error, width - 20) : colors.dim(part('result'));
  return [
    `${start}${colors.magenta('tool ')}  ${who}${colors.bold(plain(step.tool ?? '', 80))} ${part('args')}  ${colors.dim(remarksOn(step))}`,
    `              → ${paintStatus(status)} ${ending}`,
  ];
}

function remarksOn({ effect = 'unknown', untrusted, approval, status }: Step): string {
  const by = approval?.by === undefined ? '' : ` by ${plain(approval.by, 60)}`;
  const decision = approval?.approved ? `approved${by}` : by && status === 'denied' && `refused${by}`;
  return [effect === 'unknown' ? 'effect unknown' : effect, untrusted && 'untrusted', decision]
    .filter(Boolean)
    .join(', ');
}

function formatFinding(finding: Finding): string {
  const label = paintStatus(
    isHard(finding) ? 'fail' : 'suspect',
    `${isHard(finding) ? '✗' : '!'} ${plain(finding.rule)}`,
  );
  return `       ${label}  ${plain(finding.message, 500)}`;
}

const isHard = (finding: Finding): boolean => finding.severity === 'hard';
const json = (value: Json, width: number): string => plain(asText(value), width);
