import { readFileSync } from 'node:fs';

import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { runCli } from '../../test/cli.js';
import { FUNCTIONS } from '../functions/index.js';
import { checkRules, compileRules, testRules } from '../index.js';
import { resolveRisk } from '../risk.js';

const manual = readFileSync(new URL('../../docs/rules.md', import.meta.url), 'utf8');
const blocksOf = (language: string) =>
  [...manual.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms'))].map(([, text = '']) => text);
const recipes = blocksOf('yaml').filter((text) => !text.startsWith('risk:'));

it.each(recipes.map((text) => [/id: (.*)/.exec(text)?.[1] ?? 'overrides', text]))(
  '%s works as shown',
  async (_, text) => {
    const rules = compileRules([{ path: 'recipe.yaml', text }]);
    const { results, untested } = await testRules(rules);
    expect(results.filter(({ passed }) => !passed)).toEqual([]);
    expect(untested).toEqual([]);
    expect((await checkRules(rules)).warnings).toEqual([]);
  },
);

it('states the default weights of the risk score', () => {
  expect(parse(blocksOf('yaml').find((text) => text.startsWith('risk:')) ?? '')).toEqual({ risk: resolveRisk([]) });
});

it.each(Object.keys(FUNCTIONS))('describes $%s', (name) => expect(manual).toContain(`\`$${name}(`));

it.each(blocksOf('sh').flatMap((text) => text.trim().split('\n')))('%s succeeds', async (line) => {
  expect(await runCli(line.split(' ').slice(1))).toMatchObject({ exitCode: 0 });
});
