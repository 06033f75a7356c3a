import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { RuleFileError, YamlFile } from '../rules/index.js';
import { isObject, type Json } from '../trace/index.js';
import { cardSchema, caseSchema, type WrittenCase } from './schema.js';
import type { Card } from './types.js';

const DATA_FILE = /\.(ya?ml|json)$/i;
const CARD_FILE = /^card\.(ya?ml|json)$/i;
const HIDDEN = /(^|[\\/])(\.|node_modules[\\/])/;

/** A case as its file has it. */
export interface CaseSource {
  written: WrittenCase;
  yaml: YamlFile;
  /** Its place in the file. */
  path: (string | number)[];
}

export interface CaseFiles {
  sources: CaseSource[];
  card?: Card & { review_every_days?: number };
  baselineFile: string;
}

/** Reads a case file, or a folder of them. Throws every problem at once, each with its file, line and column. */
export async function readCaseFiles(path: string): Promise<CaseFiles> {
  const stats = await stat(path).catch(() => {
    throw new Error(`There is no case file or folder at ${path}.`);
  });
  const folder = stats.isDirectory() ? path : dirname(path);
  const names = stats.isDirectory() ? await readdir(path, { recursive: true }) : undefined;
  const caseNames = names?.filter((name) => DATA_FILE.test(name) && !HIDDEN.test(name)) ?? [basename(path)];
  const cardName = (names ?? (await readdir(folder))).find((name) => CARD_FILE.test(name));
  const open = async (name: string): Promise<YamlFile> =>
    new YamlFile(join(folder, name), await readFile(join(folder, name), 'utf8'));

  const files: YamlFile[] = [];
  for (const name of caseNames.sort()) if (!CARD_FILE.test(basename(name))) files.push(await open(name));
  const found = files.map((yaml) => ({ yaml, sources: casesIn(yaml) }));
  // The data of a files environment may lie among the cases.
  const worlds = found.flatMap(({ sources }) => sources.flatMap(foldersOf));
  const kept = found.filter(({ yaml }) => !worlds.some((world) => yaml.file.startsWith(world)));
  const sources = kept.flatMap((file) => file.sources);
  const cardFile = cardName ? await open(cardName) : undefined;
  const card = cardFile?.validate(cardSchema);
  reportRepeatedIds(sources);
  throwProblems([...kept.map(({ yaml }) => yaml), ...(cardFile ? [cardFile] : [])]);
  if (sources.length === 0) throw new Error(`${path} has no cases. "tracegrade cases export" makes some from traces.`);
  const baselineFile = names ? join(path, 'baseline.jsonl') : path.replace(/(\.\w+)?$/, '.baseline.jsonl');
  return { sources, card, baselineFile };
}

export function throwProblems(files: YamlFile[]): void {
  const problems = [...new Set(files)].flatMap((yaml) => yaml.problems);
  if (problems.length > 0) throw new RuleFileError(problems);
}

/** One case, a list of them, or a list under `cases`. A rule file has none. */
function casesIn(yaml: YamlFile): CaseSource[] {
  const data = yaml.data as Json | undefined;
  const fileKeys = ['$schema', 'include', 'let', 'risk', 'rules', 'overrides', 'tests'];
  if (!data || (isObject(data) && Object.keys(data).every((key) => fileKeys.includes(key)))) return [];
  const isWrapped = isObject(data) && Object.keys(data).join() === 'cases';
  const list = isWrapped ? data.cases : data;
  const paths = Array.isArray(list) ? list.map((_, at) => (isWrapped ? ['cases', at] : [at])) : [[]];
  return paths.flatMap((path) => {
    const written = yaml.validate(caseSchema, path);
    return written ? [{ written, yaml, path }] : [];
  });
}

function foldersOf({ written, yaml }: CaseSource): string[] {
  return [written, ...written.variants].flatMap(({ environment }) =>
    typeof environment?.files === 'string' ? [join(dirname(yaml.file), environment.files, '/')] : [],
  );
}

function reportRepeatedIds(sources: CaseSource[]): void {
  const files = new Map<string, string>();
  const claim = (id: string, yaml: YamlFile, path: CaseSource['path']): void => {
    if (files.has(id)) yaml.report([...path, 'id'], `the id "${id}" is already used in ${files.get(id)}. Rename one.`);
    files.set(id, yaml.file);
  };
  for (const { written, yaml, path } of sources) {
    claim(written.id, yaml, path);
    for (const [at, { id }] of written.variants.entries())
      claim(`${written.id}/${id}`, yaml, [...path, 'variants', at]);
  }
}
