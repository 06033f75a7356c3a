// Holds both evaluators to the plain `jsonata` library on JSONata's conformance cases.
// Usage: npx tsx scripts/jsonata-suite.ts FOLDER    (test/test-suite of a jsonata checkout: datasets/ and groups/)
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compareEvaluators } from '../rules/fixtures/evaluators.js';

interface Case {
  expr?: string;
  'expr-file'?: string;
  data?: unknown;
  dataset?: string | null;
  bindings?: Record<string, unknown>;
  timelimit?: number;
  depth?: number;
}

/** What the engine changes on purpose, and what differs from one evaluation to the next. */
const EXEMPT = /\$(eval|now|millis|random|shuffle)\b/;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Name the folder that holds datasets/ and groups/.');
const readJson = (path: string): unknown => JSON.parse(readFileSync(path, 'utf8'));
const files = readdirSync(join(folder, 'groups'), { recursive: true, encoding: 'utf8' }).filter((name) =>
  name.endsWith('.json'),
);

const counts = { cases: 0, exempt: 0, stoppedByGuard: 0, answeredByClosures: 0, differences: 0 };
for (const name of files.sort()) {
  const path = join(folder, 'groups', name);
  for (const test of [readJson(path)].flat() as Case[]) {
    const source = test.expr ?? readFileSync(join(dirname(path), test['expr-file'] as string), 'utf8');
    counts.cases++;
    if (EXEMPT.test(source)) {
      counts.exempt++;
      continue;
    }
    const data = test.dataset ? readJson(join(folder, 'datasets', `${test.dataset}.json`)) : test.data;
    const { differences, isCompiled, isStopped } = await compareEvaluators(source, data, test.bindings);
    if (isCompiled) counts.answeredByClosures++;
    if (isStopped) counts.stoppedByGuard++;
    counts.differences += differences.length;
    for (const difference of differences) console.log(`${name}: ${source}\n  ${difference}`);
    if (isStopped) console.log(`${name}: stopped by a guard`);
  }
}
console.table(counts);
process.exitCode = counts.differences > 0 || counts.cases === 0 ? 1 : 0;
