// Builds the parts named on the command line, or all of them: node scripts/build.mjs [code] [sdk] [types] [web]
import { execSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const FOLDERS = ['trace', 'rules', 'store', 'collector', 'harness', 'grader-service', 'cli'];
const run = (command) => execSync(`npx --no -- ${command}`, { stdio: 'inherit' });

const parts = {
  async code() {
    const sources = FOLDERS.flatMap((folder) =>
      readdirSync(folder, { recursive: true }).map((file) => join(folder, file)),
    ).filter((file) => file.endsWith('.ts') && !/\.test\.ts$|[\\/](web|fixtures)[\\/]/.test(file));
    await build({ entryPoints: ['index.ts', ...sources], outdir: 'dist', format: 'esm', target: 'node20' });
  },
  sdk: () => existsSync('sdk/tsconfig.json') && run('tsc -p sdk'),
  types: () => run('tsc --declaration --emitDeclarationOnly --noCheck'),
  web: () => existsSync('grader-service/web/vite.config.ts') && run('vite build grader-service/web --logLevel warn'),
};

const wanted = process.argv.slice(2);
for (const name of wanted.length > 0 ? wanted : Object.keys(parts)) await parts[name]();
