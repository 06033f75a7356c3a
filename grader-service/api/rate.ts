import * as z from 'zod';
import { type Rate, wilsonInterval } from '../../rules/index.js';

export const rateSchema = z.object({
  count: z.int(),
  total: z.int(),
  rate: z.number(),
  low: z.number().describe('Of the 95% interval'),
  high: z.number(),
}) satisfies z.ZodType<Rate>;

/** With nothing counted there is no rate, which is not a rate of 0. */
export function rateOf(count: number, total: number): Rate | undefined {
  return total > 0 ? { count, total, rate: count / total, ...wilsonInterval(count, total) } : undefined;
}
