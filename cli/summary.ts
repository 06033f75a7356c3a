import type { Verdict } from '../trace/index.js';
import { count, paintStatus, plain, table, withCommas } from './output.js';

const STATUSES = ['fail', 'suspect', 'inconclusive', 'pass'] as const;

function add(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** Counts traces by status, rule and category. */
export class Summary {
  total = 0;
  readonly #statuses = new Map<string, number>();
  readonly #rules = new Map<string, number>();
  readonly #categories = new Map<string, number>();

  add({ status, findings, category }: Verdict): void {
    this.total++;
    add(this.#statuses, status);
    if (category) add(this.#categories, category);
    if (findings.length === 0) return;
    for (const rule of new Set(findings.map(({ rule, severity }) => `${rule} (${severity})`))) add(this.#rules, rule);
  }

  toString(): string {
    const tables = Object.entries({ rule: this.#rules, category: this.#categories })
      .filter(([, counts]) => counts.size > 0)
      .map(([name, counts]) => {
        const rows = [...counts].sort((a, b) => b[1] - a[1]).map(([key, traces]) => [traces, plain(key)]);
        return table(['traces', name], rows);
      });
    const statuses = STATUSES.map((status) => {
      const traces = this.#statuses.get(status) ?? 0;
      return paintStatus(traces > 0 ? status : 'none', `${withCommas(traces)} ${status}`);
    });
    return [...tables, `${count(this.total, 'trace')}: ${statuses.join(', ')}`].join('\n\n');
  }
}
