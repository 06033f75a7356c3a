import { type CaseSource, readCaseFiles } from './case-files.js';
import { editCaseFile, today } from './case-yaml.js';
import { TIERS, type Tier } from './types.js';

const DAY_MS = 86_400_000;
const REVIEW_EVERY_DAYS = 90;

export interface CaseListing {
  id: string;
  tier: Tier;
  variants: string[];
  category?: string;
  /** How many traces failed in this way. */
  count?: number;
  reviewed?: string;
  /** The day on which its ground truth is due for review; absent when it never had one. */
  due?: string;
  stale: boolean;
  file: string;
}

export async function listCases(path: string): Promise<CaseListing[]> {
  const { sources, card } = await readCaseFiles(path);
  return sources.map(({ written, yaml }) => {
    const { id, tier = 'regression', category, reviewed, source } = written;
    const days = written.review_every_days ?? card?.review_every_days ?? REVIEW_EVERY_DAYS;
    const due = reviewed && new Date(Date.parse(reviewed) + days * DAY_MS).toISOString().slice(0, 10);
    const variants = written.variants.map((variant) => variant.id);
    const count = typeof source?.count === 'number' ? source.count : undefined;
    return { id, tier, variants, category, count, reviewed, due, stale: !due || due <= today(), file: yaml.file };
  });
}

/** Moves cases or variants one tier towards smoke, or to `to`. Nothing is changed unless every id is known. */
export async function promoteCases(
  path: string,
  ids: string[],
  to?: Tier,
): Promise<{ id: string; from: Tier; to: Tier }[]> {
  const { sources } = await readCaseFiles(path);
  if (ids.length === 0 && sources.length > 1) throw new Error(`${path} has several cases: name those to promote.`);
  const scenes = new Map(sources.flatMap(scenesOf));
  const moves = (ids.length > 0 ? ids : sources.map(({ written }) => written.id)).map((id) => {
    const scene = scenes.get(id);
    if (!scene) throw new Error(`${path} has no case "${id}". "tracegrade cases list ${path}" shows its cases.`);
    return { id, ...scene, to: to ?? TIERS[TIERS.indexOf(scene.from) - 1] ?? scene.from };
  });
  for (const { file, place, to } of moves) editCaseFile(file, (document) => document.setIn([...place, 'tier'], to));
  return moves.map(({ id, from, to }) => ({ id, from, to }));
}

function scenesOf({ written, yaml, path }: CaseSource): [string, { file: string; place: unknown[]; from: Tier }][] {
  const from = written.tier ?? 'regression';
  const own = { file: yaml.file, place: path, from };
  return [
    [written.id, own],
    ...written.variants.map(({ id, tier }, at): [string, typeof own] => [
      `${written.id}/${id}`,
      { ...own, place: [...path, 'variants', at], from: tier ?? from },
    ]),
  ];
}
