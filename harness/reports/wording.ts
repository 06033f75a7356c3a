import type { CaseSummary } from '../statistics/summary.js';
import type { Trial } from '../types.js';
import type { Block, Tone } from './document.js';

export const TONES: Record<Trial['status'] | CaseSummary['stability'], Tone> = {
  pass: 'good',
  suspect: 'warning',
  inconclusive: 'warning',
  fail: 'bad',
  'stable pass': 'good',
  flaky: 'warning',
  'stable fail': 'bad',
};

export function percent(share: number): string {
  return `${(share * 100).toFixed(1).replace(/\.0$/, '')}%`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(ms: number | undefined): string {
  if (ms === undefined) return '';
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function section(heading: string, blocks: Block[]): Block[] {
  const filled = blocks.filter((block) => block.kind !== 'table' || block.rows.length > 0);
  return filled.length > 0 ? [{ kind: 'heading', text: heading }, ...filled] : [];
}
