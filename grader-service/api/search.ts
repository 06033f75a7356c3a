import * as z from 'zod';
import { type Facets, readFacets, reviewsOf, searchTraces, summariesOf } from '../../store/index.js';
import type { Api, ApiContext } from './context.js';
import { filterSchema } from './filter.js';
import { reviewSchema, summarySchema } from './schemas.js';

const resultsSchema = z.object({
  items: z.array(summarySchema.extend({ tokens: z.int().nullable(), review: reviewSchema.optional() })),
  total: z.int().describe('How many traces match; 0 past the last page'),
});

export type SearchReply = z.infer<typeof resultsSchema>;

const values = z.array(z.string());
const facetsSchema = z.object({
  agent: values,
  version: values,
  rule: values,
  category: values,
  tool: values,
  environment: values,
  user: values,
  model: values,
}) satisfies z.ZodType<Facets>;

/** Finding traces, for people. A program that wants every match follows the cursor of `/api/traces`. */
export function searchRoutes(api: Api, { store }: ApiContext): void {
  api.get(
    '/api/search',
    {
      schema: {
        summary: 'One page of the matching traces in a chosen order, with their number and their decisions',
        querystring: filterSchema.extend({
          sort: z.enum(['newest', 'risk', 'duration', 'tokens']).default('newest'),
          outages: z.literal('exclude').optional().describe('Leave out traces whose only fault is a tool outage'),
          limit: z.coerce.number().int().min(1).max(200).default(50),
          offset: z.coerce.number().int().min(0).max(100_000).default(0),
        }),
        response: { 200: resultsSchema },
      },
    },
    async ({ query }) => {
      const { hits, total } = await searchTraces(store, query);
      const tokens = new Map(hits.map((hit) => [hit.traceId, hit.tokens]));
      const ids = [...tokens.keys()];
      const [summaries, reviews] = await Promise.all([summariesOf(store, ids), reviewsOf(store, ids)]);
      const items = summaries.map((summary) => ({
        ...summary,
        tokens: tokens.get(summary.traceId) ?? null,
        review: reviews.get(summary.traceId),
      }));
      return { items, total };
    },
  );

  api.get(
    '/api/facets',
    { schema: { summary: 'The 200 commonest values of each filter', response: { 200: facetsSchema } } },
    () => readFacets(store),
  );
}
