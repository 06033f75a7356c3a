import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { loadRules, type RuleSet } from '../rules/index.js';
import { readRecord } from '../trace/index.js';
import type { Case } from './case.js';
import { type CaseSource, readCaseFiles, throwProblems } from './case-files.js';
import { caseRules } from './case-rules.js';
import { toMessages } from './history.js';
import { messageOf } from './reply.js';
import type { WrittenCase } from './schema.js';
import { allowListRule, shorthandRules } from './shorthands.js';
import type { Card } from './types.js';

type Variant = WrittenCase['variants'][number];
type Place = CaseSource['path'];

export interface CaseSet {
  cases: Case[];
  card?: Card;
  baselineFile: string;
}

/** The cases at a path, each variant a case of its own, with the rules at `rulePaths` beside their own. */
export async function loadCases(path: string, rulePaths?: string[]): Promise<CaseSet> {
  const [{ sources, card, baselineFile }, shared] = await Promise.all([readCaseFiles(path), loadRules(rulePaths)]);
  const cases = sources.flatMap((source) => {
    const { variants } = source.written;
    // The case itself is the normal path, unless a variant takes that name.
    const scenes = variants.some(({ id }) => id === 'normal') ? variants : [undefined, ...variants];
    return scenes.map((variant) => caseOf(source, variant, shared));
  });
  throwProblems(sources.map(({ yaml }) => yaml));
  if (!card) return { cases, baselineFile };
  const { review_every_days: _, ...stated } = card;
  return { cases, card: stated, baselineFile };
}

function caseOf(source: CaseSource, variant: Variant | undefined, shared: RuleSet): Case {
  const { written, yaml, path } = source;
  const place = variant ? [...path, 'variants', written.variants.indexOf(variant)] : path;
  const grader = variant?.grader ?? written.grader ?? {};
  const history = toMessages(written.history);
  try {
    if (history.length > 0) readRecord({ messages: history }, written.id);
  } catch (error) {
    yaml.report([...path, 'history'], messageOf(error));
  }
  const own = [
    ...written.rules.map((rule, at) => ({ rule, place: [...path, 'rules', at] })),
    ...(variant?.rules ?? []).map((rule, at) => ({ rule, place: [...place, 'rules', at] })),
    ...shorthandRules(grader).map((rule) => ({ rule, place: [...(variant?.grader ? place : path), 'grader'] })),
  ];
  const guards = written.tools ? [{ rule: allowListRule(written.tools), place: [...path, 'tools'] }] : [];
  const paraphrases = variant?.paraphrases ?? (variant?.task ? [] : written.paraphrases) ?? [];
  return {
    id: variant ? `${written.id}/${variant.id}` : written.id,
    file: yaml.file,
    place,
    tier: variant?.tier ?? written.tier ?? 'regression',
    wordings: [variant?.task ?? written.task ?? '', ...paraphrases],
    history,
    tools: written.tools,
    toolDefinitions: written.tool_definitions,
    fixtures: variant ? [variant.fixtures, written.fixtures] : [written.fixtures],
    environment: environmentOf(
      source,
      (variant?.environment ? variant : written).environment,
      variant?.environment ? place : path,
    ),
    grader,
    // A single decision is no whole run, which shared rules expect.
    rules: caseRules(source, [...own, ...guards], written.declarations, grader.next_step ? undefined : shared),
    hasOwnChecks: own.some(({ rule }) => rule.severity === 'hard') || Boolean(grader.sql ?? grader.execute),
    limits: written.limits,
    context: written.context,
    minPassRate: variant?.min_pass_rate ?? written.min_pass_rate,
  };
}

function environmentOf({ yaml }: CaseSource, written: WrittenCase['environment'], owner: Place): Case['environment'] {
  if (!written) return undefined;
  if (typeof written.files === 'object') return { files: written.files };
  const target = resolve(dirname(yaml.file), written.files ?? written.module ?? '');
  try {
    if (!existsSync(target)) throw new Error(`there is nothing at ${target}. The path is relative to the case file.`);
    return written.module ? { module: target, state: written.state ?? {} } : { files: filesIn(target) };
  } catch (error) {
    yaml.report([...owner, 'environment'], messageOf(error));
    return undefined;
  }
}

/** Links are left out, since they may lead out of the folder. */
function filesIn(top: string, folder = top): Record<string, string> {
  const entries = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return Object.entries(filesIn(top, path));
    return entry.isFile() ? [[relative(top, path).replaceAll('\\', '/'), readFileSync(path, 'utf8')]] : [];
  });
  return Object.fromEntries(entries);
}
