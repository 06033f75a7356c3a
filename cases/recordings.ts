import { isSeq } from 'yaml';
import { createDeidentifier } from '../redaction/index.js';
import { isObject, type Json } from '../trace/index.js';
import type { Case } from './case.js';
import { editCaseFile } from './case-yaml.js';
import type { Reply } from './reply.js';
import type { Fixture } from './schema.js';

interface Call {
  tool: string;
  args: Json;
  reply?: Reply;
  passedThrough?: true;
}

/** Adds what real tools gave to the case and its file, de-identified. Gives the tools' names. */
export function keepRecordings(testCase: Case, calls: readonly Call[]): string[] {
  const real = calls.flatMap(({ tool, args, reply, passedThrough }) =>
    passedThrough && reply ? [{ tool, args, ...reply }] : [],
  );
  if (real.length === 0) return [];
  const held = [testCase.wordings, testCase.history, testCase.fixtures, testCase.environment];
  const deidentifier = createDeidentifier();
  deidentifier.learn([held, real]);
  const fixtures = restore(real, deidentifier.apply(real), JSON.stringify(held)) as Fixture[];

  testCase.fixtures[0]?.push(...fixtures);
  editCaseFile(testCase.file, (document) => {
    const path = [...testCase.place, 'fixtures'];
    const list = document.getIn(path);
    if (!isSeq(list) || list.items.length === 0) document.setIn(path, document.createNode(fixtures));
    else for (const fixture of fixtures) list.add(document.createNode(fixture));
  });
  return [...new Set(fixtures.map(({ tool }) => tool))];
}

/** What the case holds already stays as it is: it is a stand-in, and the agent will ask for it again. */
function restore(real: Json | undefined, masked: Json, held: string): Json {
  if (Array.isArray(masked) && Array.isArray(real)) return masked.map((item, at) => restore(real[at], item, held));
  if (isObject(masked) && isObject(real)) {
    return Object.fromEntries(Object.entries(masked).map(([key, item]) => [key, restore(real[key], item, held)]));
  }
  return typeof real === 'string' && held.includes(JSON.stringify(real).slice(1, -1)) ? real : masked;
}
