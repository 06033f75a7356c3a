import type { Rate } from '../statistics.js';
import type { BacktestReport } from './report.js';

const TOLERATED_RATE = 0.05;

export function advise({ rules, labels }: Omit<BacktestReport, 'advice'>): BacktestReport['advice'] {
  const isHigh = (rate: Rate | undefined): rate is Rate => rate !== undefined && rate.rate > TOLERATED_RATE;
  const share = ({ count, total, rate }: Rate, label: string): string =>
    `${count} of ${total} ${label} traces (${(rate * 100).toFixed(1)}%)`;
  const caution = ({ low }: Rate): string => (low > TOLERATED_RATE ? '' : ' More labels would make this surer.');
  const advice: BacktestReport['advice'] = [];
  for (const { id, severity, falseAlarms, threw } of rules) {
    if (threw > 0)
      advice.push({ rule: id, message: `It threw or ran out of time on ${threw} of the traces: mend it.` });
    if (!isHigh(falseAlarms)) continue;
    const fix = severity === 'hard' ? 'loosen it or make it soft' : 'loosen it';
    advice.push({ rule: id, message: `It flags ${share(falseAlarms, 'passing')}: ${fix}.${caution(falseAlarms)}` });
  }
  const { falseAlarms, misses } = labels ?? {};
  if (isHigh(falseAlarms)) {
    const fix = 'loosen the rules with the most false alarms, or raise the risk threshold';
    advice.push({
      message: `Together the rules flag ${share(falseAlarms, 'passing')}: ${fix}.${caution(falseAlarms)}`,
    });
  }
  if (isHigh(misses)) {
    const fix = `add a check. Start from one with "tracegrade rules new --from ${labels?.missed[0]}"`;
    advice.push({ message: `The rules miss ${share(misses, 'failing')}: ${fix}.${caution(misses)}` });
  }
  return advice;
}
