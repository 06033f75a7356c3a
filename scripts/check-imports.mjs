// Fails when source imports a folder that its own folder may not. Tests may import anything.
// Usage: node scripts/check-imports.mjs [ROOT]
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

const MAY_IMPORT = {
  trace: [],
  formats: ['trace'],
  redaction: ['trace'],
  rules: ['trace', 'formats', 'redaction'],
  store: ['trace'],
  collector: ['trace', 'formats', 'redaction'],
  cases: ['trace', 'rules', 'redaction'],
  harness: ['trace', 'formats', 'redaction', 'rules', 'collector', 'cases'],
  'grader-service': ['trace', 'formats', 'redaction', 'rules', 'store', 'cases'],
  cli: ['trace', 'formats', 'redaction', 'rules', 'store', 'collector', 'cases', 'harness', 'grader-service'],
  sdk: [],
};
// A statement at the start of a line, or a call: the page shows an import as an example, inside a string.
const IMPORT = /(?:^(?:import|export|})[^`'\n]*|\bimport\(\s*)'(\.[^']*|@tracegrade\/sdk)'/gm;

process.chdir(process.argv[2] ?? '.');
for (const [folder, allowed] of Object.entries(MAY_IMPORT).filter(([folder]) => existsSync(folder))) {
  const sources = readdirSync(folder, { recursive: true })
    .map((file) => join(folder, file))
    .filter((file) => /\.tsx?$/.test(file) && !/\.test\.ts$|[\\/](dist|node_modules|fixtures)[\\/]/.test(file));
  for (const file of sources) {
    for (const [, path] of readFileSync(file, 'utf8').matchAll(IMPORT)) {
      const target = path.startsWith('.') ? join(dirname(file), path).split(sep)[0] : 'sdk';
      if (target === folder || allowed.includes(target)) continue;
      console.error(`${file} imports ${path}, but ${folder}/ may import only: ${allowed.join(', ') || 'itself'}`);
      process.exitCode = 1;
    }
  }
}
