import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import type { RuleSet } from '../rules/index.js';
import type { Trace, TraceEntry } from '../trace/index.js';
import { editCaseFile } from './case-yaml.js';
import { caseIdOf, draftCase, type ExportContext, type Source } from './export.js';
import { subjectsOf } from './export-fixtures.js';

const LISTED_TRACES = 20;
const MOST_SUBJECTS = 10;

export type GradedEntry = TraceEntry & Pick<ExportContext, 'verdict' | 'review'>;

export interface FolderOptions extends Pick<ExportContext, 'keepPersonal'> {
  out: string;
  rules: RuleSet;
  /** Traces that mention any of these ids or values. */
  related(trace: Trace, subjects: string[]): Promise<Trace[]>;
}

export interface ExportedFile {
  id: string;
  file: string;
  count: number;
  /** False when the case was there already, and only its count has changed. */
  created: boolean;
  warnings: string[];
}

/** Writes one case for each kind of failure. A case that is there already may have been edited, so it is kept. */
export async function exportCases(
  entries: AsyncIterable<GradedEntry>,
  options: FolderOptions,
): Promise<ExportedFile[]> {
  const kinds = new Map<string, { best: GradedEntry; ids: Set<string> }>();
  for await (const entry of entries) {
    const id = caseIdOf(entry.trace, entry.verdict);
    const kind = kinds.get(id) ?? { best: entry, ids: new Set() };
    if (meritOf(entry) > meritOf(kind.best)) kind.best = entry;
    kind.ids.add(entry.trace.id);
    kinds.set(id, kind);
  }

  const files: ExportedFile[] = [];
  for (const [id, { best, ids }] of kinds) {
    const file = join(options.out, `${id}.yaml`);
    if (existsSync(file)) {
      files.push({ id, file, count: addToCount(file, [...ids]), created: false, warnings: [] });
      continue;
    }
    const { trace, verdict, review } = best;
    const subjects = [...new Set(trace.tools.flatMap(({ args }) => subjectsOf(args)))].slice(0, MOST_SUBJECTS);
    const others = await options.related(trace, subjects);
    const alike = sourceOf([trace.id, ...ids]);
    const { yaml, warnings, reproduces } = draftCase(best, { ...options, verdict, review, others, alike });
    if (warnings.length === 0 && !(await reproduces())) {
      warnings.push('The failure turns on a detail that a stand-in replaced: edit the case, or use --keep-personal.');
    }
    mkdirSync(options.out, { recursive: true });
    writeFileSync(file, yaml);
    files.push({ id, file, count: alike.count, created: true, warnings });
  }
  return files;
}

/** The best example is whole, then reviewed, then short. */
function meritOf({ trace, review }: GradedEntry): number {
  const isWhole = trace.gaps.length === 0 && trace.steps.every(({ gaps }) => !gaps?.length);
  return (
    4 * Number(isWhole) + 2 * Number(Boolean(review)) + 1 / (1 + trace.steps.length + (trace.history?.length ?? 0))
  );
}

function sourceOf(ids: string[]): Source {
  const distinct = [...new Set(ids)];
  return { traces: distinct.slice(0, LISTED_TRACES), count: distinct.length };
}

/** Past the listed traces, new ones cannot be told from counted ones, so the count is then a lower bound. */
function addToCount(file: string, ids: string[]): number {
  const old: Partial<Source> = parse(readFileSync(file, 'utf8'))?.source ?? {};
  const source = sourceOf([...(old.traces ?? []).map(String), ...ids]);
  if (source.count <= (old.count ?? 0)) return old.count ?? 0;
  editCaseFile(file, (document) => {
    document.setIn(['source', 'traces'], document.createNode(source.traces));
    document.setIn(['source', 'count'], source.count);
  });
  return source.count;
}
