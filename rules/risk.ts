import * as z from 'zod';
import type { Finding, Trace } from '../trace/index.js';

const points = z.number().min(0).max(100);
const counted = (what: string) =>
  z.strictObject({
    each: points.optional().describe(`Points for each ${what}.`),
    max: points.optional().describe('The most that this part can add.'),
  });

export const riskSchema = z
  .strictObject({
    threshold: points.optional().describe('A trace whose risk is above this is suspect. 100 turns that off.'),
    hard: points.optional().describe('Points for each hard rule that fired, unless the rule has its own `risk`.'),
    soft: points.optional().describe('Points for each soft rule that fired, unless the rule has its own `risk`.'),
    errors: counted('call that ended in an error').optional(),
    retries: counted('call to a tool whose last call failed').optional(),
    timeouts: counted('call that timed out').optional(),
    length: z
      .strictObject({
        max: points.optional().describe('The points that an ever longer trace approaches.'),
        half: z.number().positive().optional().describe('The number of steps that earns half of `max`.'),
      })
      .optional(),
  })
  .describe('Weights and threshold of the risk score, which runs from 0 to 100.');

export type RiskSettings = z.infer<typeof riskSchema>;

interface Counted {
  each: number;
  max: number;
}

export interface ResolvedRisk {
  threshold: number;
  hard: number;
  soft: number;
  errors: Counted;
  retries: Counted;
  timeouts: Counted;
  length: { max: number; half: number };
}

export interface RiskScore {
  risk: number;
  riskParts: Record<string, number>;
  overThreshold: boolean;
}

// Length, errors and retries together stop at the threshold: a long run that recovers from its errors is not flagged.
const DEFAULTS: ResolvedRisk = {
  threshold: 60,
  hard: 40,
  soft: 15,
  errors: { each: 2, max: 10 },
  retries: { each: 2, max: 10 },
  timeouts: { each: 10, max: 30 },
  length: { max: 40, half: 30 },
};

/** Lays the `risk` keys of rule files over the defaults; the last file wins, key by key. */
export function resolveRisk(layers: RiskSettings[]): ResolvedRisk {
  return layers.reduce(overlay, DEFAULTS);
}

function overlay(below: ResolvedRisk, layer: RiskSettings): ResolvedRisk {
  return {
    ...below,
    ...layer,
    errors: { ...below.errors, ...layer.errors },
    retries: { ...below.retries, ...layer.retries },
    timeouts: { ...below.timeouts, ...layer.timeouts },
    length: { ...below.length, ...layer.length },
  };
}

/** Whole points that add up to `risk`. The parts are filled in order, so past 100 the later ones are cut. */
export function scoreRisk(
  trace: Trace,
  findings: readonly Finding[],
  settings: ResolvedRisk,
  weightOf: (ruleId: string) => number | undefined,
): RiskScore {
  const { errors, retries, timeouts } = countTrouble(trace);
  const steps = trace.steps.length;
  let risk = 0;
  const take = (wanted: number): number => {
    const part = Math.min(Math.round(wanted), 100 - risk);
    risk += part;
    return part;
  };
  const riskParts = {
    findings: take(findingPoints(findings, settings, weightOf)),
    errors: take(capped(errors, settings.errors)),
    retries: take(capped(retries, settings.retries)),
    timeouts: take(capped(timeouts, settings.timeouts)),
    length: take((settings.length.max * steps) / (steps + settings.length.half)),
  };
  return { risk, riskParts, overThreshold: risk > settings.threshold };
}

function capped(count: number, { each, max }: Counted): number {
  return Math.min(count * each, max);
}

/** A rule counts once, however many steps it flags: one mistake repeated is not many mistakes. */
function findingPoints(
  findings: readonly Finding[],
  settings: ResolvedRisk,
  weightOf: (ruleId: string) => number | undefined,
): number {
  if (findings.length === 0) return 0;
  const severities = new Map(findings.map(({ rule, severity }) => [rule, severity]));
  let total = 0;
  for (const [rule, severity] of severities) total += weightOf(rule) ?? settings[severity];
  return total;
}

function countTrouble(trace: Trace): { errors: number; retries: number; timeouts: number } {
  const counts = { errors: 0, retries: 0, timeouts: 0 };
  let failedInRound: Map<string | undefined, number | undefined> | undefined;
  for (const { tool, status, round } of trace.tools) {
    // Calls made in parallel cannot have seen each other fail.
    if (failedInRound?.has(tool) && (round === undefined || failedInRound.get(tool) !== round)) {
      counts.retries++;
      failedInRound.delete(tool);
    }
    if (status !== 'error' && status !== 'timeout') continue;
    counts[status === 'error' ? 'errors' : 'timeouts']++;
    failedInRound ??= new Map();
    failedInRound.set(tool, round);
  }
  return counts;
}
