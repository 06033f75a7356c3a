import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { checkRules, loadRules, testRules } from '../../rules/index.js';

const rules = await loadRules(fileURLToPath(new URL('rules', import.meta.url)));
const { results, untested } = await testRules(rules);

it.each(results.filter(({ file }) => file.includes('airline')))('$rule, $name', ({ message }) => {
  expect(message).toBeUndefined();
});

it('has examples for every rule, and no warning', async () => {
  expect(untested).toEqual([]);
  expect((await checkRules(rules)).warnings).toEqual([]);
});
