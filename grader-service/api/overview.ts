import * as z from 'zod';
import { type Figures, readExtent, readOverview, readRevision } from '../../store/index.js';
import type { Api, ApiContext } from './context.js';
import { filterSchema } from './filter.js';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const MAX_BUCKETS = 60;
const BUCKET_SIZES = [
  ...[2, 5, 10, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 30, 60, 180, 360, 720].map((minutes) => minutes * MINUTE),
];

const percentile = z.number().nullable().describe('Estimated; null when nothing was timed');

const figuresSchema = z.object({
  traces: z.int(),
  fail: z.int(),
  suspect: z.int(),
  inconclusive: z.int(),
  pass: z.int(),
  agentFail: z.int().describe('`fail`, without tool outages'),
  agentSuspect: z.int().describe('`suspect`, without tool outages'),
  inputTokens: z.int(),
  outputTokens: z.int(),
  p50Ms: percentile,
  p95Ms: percentile,
}) satisfies z.ZodType<Figures>;

const overviewSchema = z.object({
  from: z.number().describe('The start of the bucket that holds the first trace in the range'),
  to: z.number(),
  bucketMs: z.number(),
  lastReceived: z.number().nullable().describe('Of any graded trace, in the range or not'),
  hasUngraded: z.boolean().describe('Whether traces with no model, tool or agent span have arrived'),
  totals: figuresSchema,
  buckets: z.array(figuresSchema.extend({ time: z.number(), categories: z.array(z.tuple([z.string(), z.int()])) })),
  agents: z.array(figuresSchema.extend({ agent: z.string(), version: z.string() })),
  rules: z.array(z.object({ rule: z.string(), severity: z.string(), traces: z.int() })),
  tools: z.array(
    z.object({
      tool: z.string(),
      calls: z.int().describe('Without those that wait for approval or were denied'),
      errors: z.int(),
      timeouts: z.int(),
      p50Ms: percentile,
      p95Ms: percentile,
    }),
  ),
});

export type OverviewReply = z.infer<typeof overviewSchema>;

/** The figures of the first page, and what keeps every page up to date. */
export function overviewRoutes(api: Api, { store, rules, grader }: ApiContext): void {
  // A new verdict that a merge has already set in place of the old one leaves the store's counts as they were.
  let batches = 0;
  grader.on('graded', () => batches++);

  api.get(
    '/api/overview',
    {
      schema: {
        summary: 'Verdicts, categories and tokens over time, and figures by rule, tool, agent and version',
        querystring: filterSchema.extend({
          utcOffset: z.coerce.number().int().min(-900).max(900).default(0).describe('Minutes east; aligns the buckets'),
        }),
        response: { 200: overviewSchema },
      },
    },
    async ({ query: { utcOffset, ...filter } }) => {
      const to = Math.min(filter.until ?? Number.POSITIVE_INFINITY, Math.ceil(store.clock.now() / 1000));
      const { first, last, hasUngraded } = await readExtent(store, filter.since ?? 0);
      // Time before the first trace is left out, so that a young store fills its charts.
      const start = Math.min(first ?? to, to - MINUTE);
      const least = (to - start) / MAX_BUCKETS;
      const size = BUCKET_SIZES.find((each) => each >= least) ?? Math.ceil(least / DAY) * DAY;
      const origin = -utcOffset * MINUTE;
      const from = Math.floor((start - origin) / size) * size + origin;
      const overview = await readOverview(store, filter, { origin, size });
      return { from, to, bucketMs: size, lastReceived: last, hasUngraded, ...overview };
    },
  );

  api.get(
    '/api/revision',
    {
      schema: {
        summary: 'A value that changes when a verdict, a decision or the rules do. It is cheap to poll',
        response: { 200: z.object({ revision: z.string() }) },
      },
    },
    async () => ({
      revision: [await readRevision(store), batches, rules.current.hash, rules.problem?.length].join('-'),
    }),
  );
}
