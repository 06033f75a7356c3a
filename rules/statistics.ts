export interface Interval {
  low: number;
  high: number;
}

/** `count` of `total`, with its 95% interval. */
export interface Rate extends Interval {
  count: number;
  total: number;
  rate: number;
}

/** The normal quantile of a two-sided 95% interval. */
const Z = 1.959963984540054;

/** The 95% score interval of a proportion (Wilson 1927). With no trials it is all of 0 to 1. */
export function wilsonInterval(successes: number, total: number): Interval {
  if (total === 0) return { low: 0, high: 1 };
  const centre = (successes + Z ** 2 / 2) / (total + Z ** 2);
  const reach = (Z * Math.sqrt((successes * (total - successes)) / total + Z ** 2 / 4)) / (total + Z ** 2);
  return { low: successes === 0 ? 0 : centre - reach, high: successes === total ? 1 : centre + reach };
}

/** With nothing counted there is no rate, which is not a rate of 0. */
export function rateOf(count: number, total: number): Rate | undefined {
  return total > 0 ? { count, total, rate: count / total, ...wilsonInterval(count, total) } : undefined;
}

/**
 * The chance that a failing trace scores above a passing one, ties counting half: U / (m n) (Mann and Whitney 1947).
 * Each map counts traces by score. With no trace of one kind there is no answer.
 */
export function areaUnderCurve(failing: Map<number, number>, passing: Map<number, number>): number | undefined {
  let wins = 0;
  let pairs = 0;
  for (const [score, count] of failing) {
    for (const [other, otherCount] of passing) {
      pairs += count * otherCount;
      wins += (count * otherCount * (Math.sign(score - other) + 1)) / 2;
    }
  }
  return pairs === 0 ? undefined : wins / pairs;
}
