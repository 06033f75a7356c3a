import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { addServeOptions } from '../cli/serve/options.js';
import { Access } from '../grader-service/index.js';
import { loadRules } from '../rules/index.js';
import { startServer } from '../test/server.js';

const read = (file: string) => readFileSync(`deploy/${file}`, 'utf8');
const manifests = ['collector', 'grader'].flatMap((name) =>
  parseAllDocuments(read(`kubernetes/${name}.yaml`)).map((document) => document.toJS()),
);
const { services } = parse(read('compose.yaml'), { merge: true });

test('every container runs serve with options that it takes', () => {
  const pods = manifests.flatMap((manifest) => manifest.spec?.template?.spec.containers ?? []);
  const commands = [services.collector.command, services.grader.command, ...pods.map((pod) => pod.args)];
  const roles = commands.map(([, ...args]) => {
    const given = args.map((arg) => String(arg).replace('$(INDEX)', '0'));
    return addServeOptions(new Command().exitOverride()).parse(given, { from: 'user' }).opts().role;
  });
  expect(roles).toEqual(['collector', 'grader', 'collector', 'grader']);
});

test('the Compose services have the tokens that their roles need', () => {
  const envOf = (service) => Object.fromEntries(Object.keys(service.environment).map((name) => [name, name]));
  expect(new Access('0.0.0.0', ['send'], envOf(services.collector)).hasTokens).toBe(true);
  expect(new Access('0.0.0.0', ['read', 'change'], envOf(services.grader)).hasTokens).toBe(true);
});

test('the rule files load', async () => {
  const text = manifests.find(({ kind }) => kind === 'ConfigMap').data['rules.yaml'];
  expect(parse(text)).toEqual(parse(read('rules/rules.yaml')));
  expect((await loadRules('deploy/rules')).hash).toBe((await loadRules()).hash);
});

test('the Prometheus alerts name figures that exist', async () => {
  const server = await startServer(['--alert-format', 'slack', '--alert-url', `${(await startServer()).url}/hook`]);
  const metrics = await (await fetch(`${server.url}/metrics`)).text();
  const names = read('prometheus-alerts.yaml').match(/tracegrade_\w+/g);
  expect(names.length).toBeGreaterThan(4);
  for (const name of names) expect(metrics).toContain(`# TYPE ${name} `);
});
