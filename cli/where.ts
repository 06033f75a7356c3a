import { compileRules, gradeDeclared, RuleFileError, type RuleHealth, type RuleSet } from '../rules/index.js';
import type { TraceSummary } from '../store/index.js';
import type { Trace } from '../trace/index.js';
import type { Client } from './client.js';
import type { Filter } from './options.js';
import { count, plain } from './output.js';

// The ids go in a URL, and the server reads 16 KB of headers at most.
const ID_CHARACTERS = 4000;

/** A test of traces, run as a rule's `when`, so that it has the rules' language, functions and guards. */
export class Where {
  readonly #rules: RuleSet;
  /** The traces that could not be judged, by cause, with the first one's reason. */
  readonly #unjudged = new Map<string, { traces: number; example: string }>();

  constructor(expression: string) {
    const text = JSON.stringify({ rules: [{ id: 'where', when: expression, assert: 'false' }] });
    try {
      this.#rules = compileRules([{ path: '--where', text }]);
    } catch (error) {
      if (!(error instanceof RuleFileError)) throw error;
      throw new Error(error.problems.map(({ message }) => `--where: ${plain(message)}`).join('\n'));
    }
  }

  /** The first `most` stored traces that pass both the filter and the test, newest first. */
  async *search(client: Client, filter: Filter, most: number): AsyncIterable<TraceSummary> {
    const summariesOf = (ids: string[]): AsyncIterable<TraceSummary> => client.pages('/api/traces', { ids });
    const ids: string[] = [];
    let found = 0;
    for await (const { trace } of client.entries(filter)) {
      if (!(await this.#holdsOf(trace))) continue;
      ids.push(trace.id);
      if (++found === most) break;
      if (ids.join('&ids=').length > ID_CHARACTERS) yield* summariesOf(ids.splice(0));
    }
    if (ids.length > 0) yield* summariesOf(ids);
  }

  /** What the reader must know about the traces that were left out. */
  remarks(): string[] {
    return [...this.#unjudged].map(
      ([cause, { traces, example }]) => `${count(traces, 'trace')} could not be judged ${cause}, such as ${example}`,
    );
  }

  async #holdsOf(trace: Trace): Promise<boolean> {
    const health: RuleHealth = new Map();
    const { findings, skipped } = await gradeDeclared(trace, this.#rules, health);
    if (skipped[0]) {
      const cause = health.get('where')?.threw ? 'because the expression failed' : 'for missing evidence';
      const { traces, example } = this.#unjudged.get(cause) ?? {
        traces: 0,
        example: `${plain(trace.id)}: ${plain(skipped[0].reason, 300)}`,
      };
      this.#unjudged.set(cause, { traces: traces + 1, example });
    }
    return findings.length > 0;
  }
}
