import { existsSync } from 'node:fs';
import { exportCases, type GradedEntry } from '../cases/index.js';
import { readEntries } from '../formats/index.js';
import { compileRules, gradeDeclared, loadRules, type RuleSet, type RuleSource } from '../rules/index.js';
import type { Trace } from '../trace/index.js';
import { Client } from './client.js';
import { declared, entriesOf } from './files.js';
import { filterOf } from './options.js';

/** How many other traces are read for each id or value that a case is about. */
const RELATED_EACH = 50;

export interface ExportOptions {
  out: string;
  url: string;
  rules?: string[];
  keepPersonal?: boolean;
}

/** Names are trace files where such files exist, and ids otherwise. Ids beside files pick among the files' traces. */
export async function exportTraces(names: string[], options: ExportOptions): ReturnType<typeof exportCases> {
  const files = names.filter((name) => existsSync(name));
  const ids = names.filter((name) => !files.includes(name));
  const filter = filterOf(options);
  if (files.length > 0) {
    if (Object.keys(filter).length > 0) throw new Error('Filters apply to stored traces. For files, name trace ids.');
    const rules = await loadRules(options.rules);
    const related = (_: Trace, subjects: string[]): Promise<Trace[]> => relatedInFiles(files, subjects, rules);
    return exportCases(chosen(entriesOf(files), ids, rules), { ...options, rules, related });
  }

  const client = new Client(options.url);
  const rules = options.rules
    ? await loadRules(options.rules)
    : compileRules((await client.get<{ sources: RuleSource[] }>('/api/rules')).sources);
  const isPicked = ids.length > 0 || /pass|inconclusive|ungraded/.test(filter.status ?? '');
  const entries = client.entries({
    ...(!isPicked && { status: 'flagged' }),
    ...filter,
    ...(ids.length > 0 && { ids }),
  });
  const related = ({ agent }: Trace, subjects: string[]): Promise<Trace[]> => relatedInStore(client, agent, subjects);
  return exportCases(chosen(entries, ids, rules, isPicked), { ...options, rules, related });
}

/** Each is graded now, so that a case's rules are the ones that it breaks today. */
async function* chosen(
  entries: AsyncIterable<Omit<GradedEntry, 'verdict' | 'review'> & { review?: GradedEntry['review'] | null }>,
  ids: string[],
  rules: RuleSet,
  takesPassing = ids.length > 0,
): AsyncIterable<GradedEntry> {
  const missing = new Set(ids);
  for await (const entry of declared(entries, rules)) {
    const id = ids.find((wanted) => wanted.toLowerCase() === entry.trace.id.toLowerCase());
    if (!entry.gradable || (ids.length > 0 && !id)) continue;
    missing.delete(id ?? '');
    const verdict = await gradeDeclared(entry.trace, rules);
    const isAtFault = verdict.findings.length > 0 && verdict.category !== 'tool_outage';
    if (takesPassing || isAtFault) yield { ...entry, verdict, review: entry.review ?? undefined };
  }
  if (missing.size > 0) throw new Error(`There is no agent trace, or file, named ${[...missing].join(', ')}.`);
}

async function relatedInStore(client: Client, agent: string | undefined, subjects: string[]): Promise<Trace[]> {
  const traces: Trace[] = [];
  for (const text of subjects.filter((subject) => subject.length > 0 && subject.length <= 100)) {
    let taken = 0;
    for await (const { trace } of client.entries({ agent, text })) {
      traces.push(trace);
      if (++taken === RELATED_EACH) break;
    }
  }
  return traces;
}

async function relatedInFiles(files: string[], subjects: string[], rules: RuleSet): Promise<Trace[]> {
  const traces: Trace[] = [];
  for await (const { trace } of declared(readEntries(files, { onProblem() {} }), rules)) {
    const args = JSON.stringify(trace.tools.map((step) => step.args));
    if (subjects.some((subject) => args.includes(subject))) traces.push(trace);
    if (traces.length >= RELATED_EACH * subjects.length) break;
  }
  return traces;
}
