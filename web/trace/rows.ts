import type { Json, Step, StoredEntry } from '../api/types.js';

/** A line of the timeline: a step, or a run of steps that is folded away. */
export type Row = { step: Step } | { hidden: Step[] };

const CONTEXT = 2;

function textOf(value: Json | undefined): string {
  return typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
}

/** Folds each run of steps that `isShown` leaves out, unless it is a single step. */
export function foldSteps(steps: Step[], isShown: (step: Step) => boolean): Row[] {
  const rows: Row[] = [];
  for (const step of steps) {
    const last = rows.at(-1);
    if (isShown(step)) rows.push({ step });
    // Earlier turns fold apart from this one.
    else if (last && 'hidden' in last && step.index !== 0) last.hidden.push(step);
    else rows.push({ hidden: [step] });
  }
  return rows.map((row) => ('hidden' in row && row.hidden.length === 1 ? { step: row.hidden[0] as Step } : row));
}

/** The steps that a reviewer reads first: the request, the answer, and those around each finding. */
export function keySteps({ trace, verdict }: StoredEntry): Set<number> {
  const near = (verdict?.findings ?? []).flatMap(({ step }) =>
    step === undefined ? [] : Array.from({ length: 2 * CONTEXT + 1 }, (_, at) => Math.max(0, step - CONTEXT + at)),
  );
  return new Set([0, trace.steps.length - 1, ...near]);
}

export type Focus = Partial<Record<'step' | 'rule' | 'tool' | 'toolStatus' | 'text' | 'sort', string>>;

/** The step that the filter which led here was about. */
export function focusOf(
  { trace, verdict }: StoredEntry,
  { step, rule, tool, toolStatus, text, sort }: Focus,
): number | undefined {
  if (step !== undefined) return Number(step);
  if (rule !== undefined) return verdict?.findings.find((finding) => finding.rule === rule)?.step;
  if (tool ?? toolStatus) {
    const endings = toolStatus?.split(',');
    const fits = (call: Step): boolean =>
      (!tool || call.tool === tool) && (endings?.includes(call.status ?? '') ?? true);
    const calls = trace.tools.filter(fits);
    if (sort === 'duration') calls.sort((a, b) => (b.durationMs ?? 0) - (a.durationMs ?? 0));
    return calls[0]?.index;
  }
  if (!text) return undefined;
  const wanted = text.toLowerCase();
  const holds = (each: Step): boolean =>
    [each.text, each.args, each.result, each.error].some((value) => textOf(value).toLowerCase().includes(wanted));
  return trace.steps.find(holds)?.index;
}
