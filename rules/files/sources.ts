import { readFileSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { type Problem, RuleFileError } from './problems.js';
import { YamlFile, type YamlPath } from './yaml.js';

export interface RuleSource {
  path: string;
  text: string;
}

export const DEFAULT_PACK = 'builtin:default';

/** Where a source is on disk. */
function locationOf(path: string): string {
  return path === DEFAULT_PACK
    ? createRequire(import.meta.url).resolve('#package/rules/packs/default.yaml')
    : resolve(path);
}

/** `refunds.tests.yaml` holds examples for `refunds.yaml`, and only `rules test` reads it. */
export function testsFileOf(path: string): string {
  return (path === DEFAULT_PACK ? locationOf(path) : path).replace(/(\.(ya?ml|json))?$/i, '.tests.yaml');
}

/** Reads files, folders and what they include: each source once, and after the sources that it includes. */
export async function readRuleSources(paths: string | string[] = []): Promise<RuleSource[]> {
  const sources: RuleSource[] = [];
  const problems: Problem[] = [];
  const seen = new Set<string>();

  async function read(path: string, refuse: (message: string) => void): Promise<void> {
    try {
      for (const file of await filesAt(path)) {
        if (seen.has(locationOf(file))) continue;
        seen.add(locationOf(file));
        const source = { path: file, text: await readFile(locationOf(file), 'utf8') };
        const yaml = parsed(source);
        for (const { target, at } of includesOf(yaml)) {
          await read(target, (message) => problems.push(yaml.problemAt(at, message)));
        }
        sources.push(source);
      }
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      refuse(code === 'ENOENT' ? `there is no rule file or folder at ${resolve(path)}.` : message);
    }
  }

  const wanted = [paths].flat();
  for (const path of wanted.length > 0 ? wanted : [DEFAULT_PACK]) {
    await read(path, (message) => problems.push({ file: path, line: 1, column: 1, message }));
  }
  if (problems.length > 0) throw new RuleFileError(problems);
  return sources;
}

async function filesAt(path: string): Promise<string[]> {
  if (path === DEFAULT_PACK) return [path];
  if (path.startsWith('builtin:')) throw new Error(`there is no pack "${path}". Did you mean "${DEFAULT_PACK}"?`);
  if (!(await stat(path)).isDirectory()) return [path];
  const isRuleFile = (name: string): boolean =>
    /\.(ya?ml|json)$/i.test(name) && !/\.tests\.yaml$|\.schema\.json$|(^|[\\/])(\.|node_modules[\\/])/i.test(name);
  const names = (await readdir(path, { recursive: true })).filter(isRuleFile).sort();
  if (names.length === 0) throw new Error(`the folder ${resolve(path)} has no .yaml, .yml or .json file.`);
  return names.map((name) => join(path, name));
}

function includesOf(yaml: YamlFile): { target: string; at: YamlPath }[] {
  const { include } = Object(yaml.data);
  return [include].flat().flatMap((path: unknown, place) => {
    if (typeof path !== 'string') return [];
    const target = path.startsWith('builtin:') || isAbsolute(path) ? path : join(dirname(yaml.file), path);
    return { target, at: ['include', place] };
  });
}

const parsedOnRead = new WeakMap<RuleSource, { text: string; yaml: YamlFile }>();

// A server reads its rule files every second, and they have seldom changed.
const lastParsed = new Map<string, { text: string; yaml: YamlFile }>();

function parsed(source: RuleSource): YamlFile {
  const last = lastParsed.get(source.path);
  if (last?.text === source.text) return last.yaml;
  const fresh = { text: source.text, yaml: new YamlFile(source.path, source.text) };
  parsedOnRead.set(source, fresh);
  lastParsed.set(source.path, fresh);
  return fresh.yaml;
}

/**
 * Parses sources, each once. It reads no file but the built-in pack, so text from elsewhere, such as a draft sent to
 * the API, cannot name the machine's files.
 */
export function parseSources(sources: RuleSource[]): YamlFile[] {
  const distinct = [
    ...new Map(sources.map((source) => [`${locationOf(source.path)}\0${source.text}`, source])).values(),
  ];
  const files = distinct.map((source) => {
    // A file gathers problems, so an earlier parse serves only once.
    const earlier = parsedOnRead.get(source);
    parsedOnRead.delete(source);
    return earlier?.text === source.text ? earlier.yaml : new YamlFile(source.path, source.text);
  });
  for (const yaml of [...files]) {
    for (const { target, at } of includesOf(yaml)) {
      if (files.some(({ file }) => `${locationOf(file)}${sep}`.startsWith(`${locationOf(target)}${sep}`))) continue;
      if (target === DEFAULT_PACK) files.unshift(new YamlFile(target, readFileSync(locationOf(target), 'utf8')));
      else yaml.report(at, `"${target}" is not among the loaded files. Here, only ${DEFAULT_PACK} can be included.`);
    }
  }
  return files;
}
