// Builds the parts named on the command line, or all of them: node scripts/build.mjs [code] [sdk] [types] [web]
import { execSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// Every command loads these, and as hundreds of small files they would take a third of its time.
const INLINED = ['zod', 'yaml', 'commander', 'fastify-type-provider-zod'];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const run = (command) => execSync(`npx --no -- ${command}`, { stdio: 'inherit' });

const parts = {
  async code() {
    rmSync('dist/chunks', { recursive: true, force: true });
    await build({
      entryPoints: ['index.ts', 'cli/main.ts', 'grader-service/grading/worker.ts'],
      outdir: 'dist',
      chunkNames: 'chunks/[name]-[hash]',
      bundle: true,
      splitting: true,
      // Less to parse at start. Names stay, so a stack still says where it was.
      minifyWhitespace: true,
      lineLimit: 400,
      format: 'esm',
      platform: 'node',
      target: 'node20',
      external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
      // The inlined CommonJS packages require Node's own modules.
      banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
    });
    const licences = INLINED.map((name) => `# ${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`);
    writeFileSync('dist/licences.md', licences.join('\n'));
  },
  sdk: () => run('tsc -p sdk'),
  types: () => run('tsc --declaration --emitDeclarationOnly --noCheck'),
  web: () => run('vite build web --logLevel warn'),
};

const wanted = process.argv.slice(2);
for (const name of wanted.length > 0 ? wanted : Object.keys(parts)) await parts[name]();
