import * as z from 'zod';
import type { Rate } from '../../rules/index.js';

export const rateSchema = z.object({
  count: z.int(),
  total: z.int(),
  rate: z.number(),
  low: z.number().describe('Of the 95% interval'),
  high: z.number(),
}) satisfies z.ZodType<Rate>;
