import colors from 'picocolors';
import type { BacktestExample, BacktestReport, Rate } from '../../rules/index.js';
import { count, paintStatus, plain, table } from '../output.js';

const EXAMPLES_SHOWN = 3;

export function formatBacktest(report: BacktestReport): string {
  const sections = [
    headline(report),
    ruleTable(report),
    examples(report),
    changes(report),
    labels(report),
    advice(report),
  ];
  return sections.filter(Boolean).join('\n\n');
}

function headline({ traces, ungradable, statuses }: BacktestReport): string {
  const parts = Object.entries(statuses).map(([status, total]) => paintStatus(status, `${total} ${status}`));
  return `${count(traces, 'trace')}: ${parts.join(', ')}${ungradable > 0 ? `; ${ungradable} more not gradable` : ''}`;
}

function ruleTable({ rules, labels }: BacktestReport): string {
  const head = [
    'rule',
    'severity',
    'applied',
    'flagged',
    'skipped',
    'threw',
    ...(labels ? ['false alarms', 'misses'] : []),
  ];
  const rows = rules.map(({ id, severity, applied, flagged, skipped, threw, falseAlarms, misses }) => {
    return [id, severity, applied, flagged, skipped, threw, ...(labels ? [percent(falseAlarms), percent(misses)] : [])];
  });
  return table(head, rows);
}

function percent(rate: Rate | undefined): string {
  const of = (share: number): string => (share * 100).toFixed(1);
  return rate ? `${of(rate.rate)}% (${of(rate.low)}-${of(rate.high)})` : 'no labels';
}

function exampleLines(list: BacktestExample[]): string[] {
  return list.slice(0, EXAMPLES_SHOWN).map(({ traceId, step, label, message }) => {
    const where = `${plain(traceId, 60)}${step === undefined ? '' : ` step ${step}`}${label ? ` (labelled ${label})` : ''}`;
    return `  ${colors.dim(where)}  ${plain(message, 160)}`;
  });
}

function examples({ rules }: BacktestReport): string {
  const lines = rules.flatMap(({ id, examples, skipExample }) => {
    const skipped = skipExample ? [{ ...skipExample, message: `skipped: ${skipExample.message}` }] : [];
    const own = [...exampleLines(examples), ...exampleLines(skipped)];
    return own.length > 0 ? [colors.bold(id), ...own] : [];
  });
  return lines.join('\n');
}

function changes({ changes }: BacktestReport): string {
  if (!changes) return '';
  const { newlyFlagged, cleared, rules } = changes;
  const rows = rules.map((rule) => [rule.id, rule.newlyFlagged.count, rule.cleared.count]);
  return [
    colors.bold(`Newly flagged: ${count(newlyFlagged.count, 'trace')}`),
    ...exampleLines(newlyFlagged.examples),
    colors.bold(`Cleared: ${count(cleared.count, 'trace')}`),
    ...exampleLines(cleared.examples),
    ...(rows.length > 0 ? ['', table(['rule', 'newly flags', 'clears'], rows)] : []),
  ].join('\n');
}

function labels({ labels }: BacktestReport): string {
  if (!labels) return '';
  const row = (name: string, rate: Rate | undefined): string[] => [
    name,
    percent(rate),
    rate ? `${rate.count} of ${rate.total}` : '',
  ];
  return table(
    [`labels: ${labels.pass} pass, ${labels.fail} fail`, 'rate (95% interval)', 'traces'],
    [
      row('false alarms', labels.falseAlarms),
      row('false alarms by hard rules', labels.hardFalseAlarms),
      row('misses', labels.misses),
      row('precision', labels.precision),
      ['AUC of the risk score', labels.auc?.toFixed(3) ?? 'needs both labels', ''],
    ],
  );
}

function advice({ advice }: BacktestReport): string {
  return advice
    .map(({ rule, message }) => `${colors.yellow('advice')} ${rule ? `${rule}: ` : ''}${plain(message)}`)
    .join('\n');
}
