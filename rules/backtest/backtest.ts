import { isFlagged, type TraceEntry, type Verdict } from '../../trace/index.js';
import { grade, type RuleHealth } from '../grade.js';
import type { Rule } from '../rule.js';
import type { RuleSet } from '../rule-set.js';
import { areaUnderCurve, type Rate, rateOf } from '../statistics.js';
import { advise } from './advice.js';
import type { Accuracy, BacktestExample, BacktestReport, Change, Changes, RuleBacktest } from './report.js';

const EXAMPLES = 5;

type Entry = TraceEntry & { verdict?: Verdict | null };
type ByLabel = Record<'pass' | 'fail', number>;

/**
 * Grades traces and sums up the verdicts. It writes nothing, and its memory does not grow with the traces. The
 * baseline `stored` compares with the verdict that each entry already has.
 */
export async function backtest(
  entries: AsyncIterable<Entry> | Iterable<Entry>,
  rules: RuleSet,
  { baseline }: { baseline?: RuleSet | 'stored' } = {},
): Promise<BacktestReport> {
  const health: RuleHealth = new Map();
  const tallies = new Map(rules.rules.map((rule) => [rule.id, new RuleTally(rule)]));
  const labels = new LabelTally();
  const changes = new ChangeTally();
  const statuses = { fail: 0, suspect: 0, inconclusive: 0, pass: 0 };
  let ungradable = 0;
  for await (const { trace, gradable, label, verdict: stored } of entries) {
    if (!gradable) {
      ungradable++;
      continue;
    }
    const verdict = await grade(trace, rules, health);
    statuses[verdict.status]++;
    for (const [id, example] of firstFindings(verdict, label)) tallies.get(id)?.add(example);
    for (const { rule, reason } of verdict.skipped) tallies.get(rule)?.skip({ traceId: trace.id, message: reason });
    if (label) labels.add(verdict, label);
    const before = baseline === 'stored' ? stored : baseline && (await grade(trace, baseline));
    if (before) changes.add(before, verdict, label);
  }
  const report = {
    rulesHash: rules.hash,
    traces: Object.values(statuses).reduce((sum, count) => sum + count),
    ungradable,
    statuses,
    rules: [...tallies.values()].map((tally) => tally.report(health, labels.total)),
    ...(baseline && { changes: changes.report() }),
    ...(labels.total.pass + labels.total.fail > 0 && { labels: labels.report() }),
  };
  return { ...report, advice: advise(report) };
}

function firstFindings({ traceId, findings }: Verdict, label: TraceEntry['label']): Map<string, BacktestExample> {
  const firsts = new Map<string, BacktestExample>();
  for (const { rule, step, message } of findings) {
    if (!firsts.has(rule))
      firsts.set(rule, { traceId, ...(step !== undefined && { step }), message, ...(label && { label }) });
  }
  return firsts;
}

function rates<Key extends string>(fractions: Record<Key, [count: number, total: number]>): Partial<Record<Key, Rate>> {
  const known = Object.entries<[number, number]>(fractions).filter(([, [, total]]) => total > 0);
  return Object.fromEntries(known.map(([key, [count, total]]) => [key, rateOf(count, total)])) as Partial<
    Record<Key, Rate>
  >;
}

function accuracy(flagged: ByLabel, total: ByLabel): Accuracy {
  return rates({
    falseAlarms: [flagged.pass, total.pass],
    misses: [total.fail - flagged.fail, total.fail],
    precision: [flagged.fail, flagged.fail + flagged.pass],
  });
}

class RuleTally {
  readonly #rule: Rule;
  readonly #flagged: ByLabel = { pass: 0, fail: 0 };
  readonly #falseAlarms: BacktestExample[] = [];
  readonly #others: BacktestExample[] = [];
  #skipExample: BacktestExample | undefined;

  constructor(rule: Rule) {
    this.#rule = rule;
  }

  add(example: BacktestExample): void {
    if (example.label) this.#flagged[example.label]++;
    const examples = example.label === 'pass' ? this.#falseAlarms : this.#others;
    if (examples.length < EXAMPLES) examples.push(example);
  }

  skip(example: BacktestExample): void {
    this.#skipExample ??= example;
  }

  report(health: RuleHealth, labelled: ByLabel): RuleBacktest {
    const { id, severity } = this.#rule;
    const { applied = 0, fired = 0, skipped = 0, threw = 0 } = health.get(id) ?? {};
    // False alarms come first: they are what the author has to look at.
    const examples = [...this.#falseAlarms, ...this.#others].slice(0, EXAMPLES);
    const skipExample = this.#skipExample && { skipExample: this.#skipExample };
    return {
      id,
      severity,
      applied,
      flagged: fired,
      skipped,
      threw,
      examples,
      ...skipExample,
      ...accuracy(this.#flagged, labelled),
    };
  }
}

class LabelTally {
  readonly total: ByLabel = { pass: 0, fail: 0 };
  readonly #flagged: ByLabel = { pass: 0, fail: 0 };
  readonly #risks = { pass: new Map<number, number>(), fail: new Map<number, number>() };
  readonly #missed: string[] = [];
  #failedOutright = 0;

  add(verdict: Verdict, label: 'pass' | 'fail'): void {
    this.total[label]++;
    this.#risks[label].set(verdict.risk, (this.#risks[label].get(verdict.risk) ?? 0) + 1);
    if (isFlagged(verdict.status)) this.#flagged[label]++;
    else if (label === 'fail' && this.#missed.length < EXAMPLES) this.#missed.push(verdict.traceId);
    if (label === 'pass' && verdict.status === 'fail') this.#failedOutright++;
  }

  report(): NonNullable<BacktestReport['labels']> {
    const auc = areaUnderCurve(this.#risks.fail, this.#risks.pass);
    return {
      ...this.total,
      ...accuracy(this.#flagged, this.total),
      ...rates({ hardFalseAlarms: [this.#failedOutright, this.total.pass] }),
      ...(auc !== undefined && { auc }),
      missed: this.#missed,
    };
  }
}

class ChangeTally {
  readonly #overall = noChanges();
  readonly #byRule = new Map<string, Changes>();

  add(before: Verdict, after: Verdict, label: TraceEntry['label']): void {
    const findings = { cleared: firstFindings(before, label), newlyFlagged: firstFindings(after, label) };
    for (const [kind, other] of [
      ['newlyFlagged', 'cleared'],
      ['cleared', 'newlyFlagged'],
    ] as const) {
      for (const [id, example] of findings[kind]) {
        if (findings[other].has(id)) continue;
        const changes = this.#byRule.get(id) ?? noChanges();
        this.#byRule.set(id, changes);
        record(changes[kind], example);
      }
    }
    if (isFlagged(before.status) === isFlagged(after.status)) return;
    const [kind, { traceId, risk, skipped }] = isFlagged(after.status)
      ? (['newlyFlagged', after] as const)
      : (['cleared', before] as const);
    const [first] = findings[kind].values();
    const message = [`risk ${risk}`, ...skipped.slice(0, 1).map(({ rule, reason }) => `${rule}: ${reason}`)].join('; ');
    record(this.#overall[kind], first ?? { traceId, message, ...(label && { label }) });
  }

  report(): NonNullable<BacktestReport['changes']> {
    return { ...this.#overall, rules: [...this.#byRule].map(([id, changes]) => ({ id, ...changes })) };
  }
}

function noChanges(): Changes {
  return { newlyFlagged: { count: 0, examples: [] }, cleared: { count: 0, examples: [] } };
}

function record(change: Change, example: BacktestExample): void {
  change.count++;
  if (change.examples.length < EXAMPLES) change.examples.push(example);
}
