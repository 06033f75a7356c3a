import { expect, it } from 'vitest';
import type { Finding } from '../trace/index.js';
import { type Draft, fails, ok, timesOut, traceOf } from './functions/fixtures/traces.js';
import { type RiskSettings, resolveRisk, riskSchema, scoreRisk } from './risk.js';

const finding = (rule: string, severity: Finding['severity']): Finding => ({
  rule,
  severity,
  layer: 'process',
  category: 'reasoning',
  message: '',
});
const score = (drafts: Draft[], findings: Finding[] = [], ...layers: RiskSettings[]) =>
  scoreRisk(traceOf(drafts), findings, resolveRisk(layers), (id) => (id === 'light' ? 1 : undefined));

it('adds up errors, retries, timeouts and length', () => {
  expect(score([fails('a'), ok('a'), timesOut('b')])).toEqual({
    risk: 18,
    riskParts: { findings: 0, errors: 2, retries: 2, timeouts: 10, length: 4 },
    overThreshold: false,
  });
});

it('counts a rule once, at its own weight if it has one', () => {
  const findings = [finding('a', 'hard'), finding('a', 'hard'), finding('b', 'soft'), finding('light', 'hard')];
  expect(score([], findings).risk).toBe(40 + 15 + 1);
});

it('takes no parallel call for a retry', () => {
  expect(score([fails('a'), fails('a')].map((draft) => ({ ...draft, round: 0 }))).riskParts.retries).toBe(0);
});

it('never flags a long run that recovered from its errors', () => {
  const long = Array.from({ length: 10_000 }, (_, n) => (n % 10 ? ok('a') : fails('a')));
  expect(score(long)).toMatchObject({ risk: 60, overThreshold: false });
});

it('stops at 100, with parts that still add up', () => {
  const { risk, riskParts } = score(
    [timesOut('a')],
    [finding('a', 'hard'), finding('b', 'hard'), finding('c', 'soft')],
  );
  expect([risk, Object.values(riskParts).reduce((a, b) => a + b)]).toEqual([100, 100]);
});

it('lets later files change single weights and the threshold', () => {
  const layers = [
    { threshold: 90, errors: { each: 7 } },
    { threshold: 5, errors: { max: 8 } },
  ];
  expect(score([fails('a'), fails('b')], [], ...layers)).toMatchObject({
    riskParts: { errors: 8 },
    overThreshold: true,
  });
});

it('refuses unknown keys and weights out of range', () => {
  for (const settings of [{ treshold: 5 }, { hard: -1 }, { length: { half: 0 } }]) {
    expect(riskSchema.safeParse(settings).success).toBe(false);
  }
});
