import * as z from 'zod';
import { rateOf } from '../../rules/index.js';
import {
  type Decided,
  type Decision,
  decideGroup,
  decideTrace,
  type QueueEntry,
  readQueue,
  readSample,
  summariesOf,
  verdictToDecide,
  withdrawDecisions,
} from '../../store/index.js';
import { type Finding, isFlagged, type VerdictStatus } from '../../trace/index.js';
import type { Api, ApiContext } from './context.js';
import { filterSchema, MAX_PAGE, pageOf, traceIdSchema } from './filter.js';
import { HttpError } from './http-error.js';
import { rateSchema } from './rate.js';
import { reviewSchema, summarySchema } from './schemas.js';

const GROUPS_BETWEEN_SAMPLES = 3;

const itemSchema = summarySchema.extend({
  reason: z.enum(['flagged', 'reopened', 'sample']),
  group: z.string().describe('Shared by the traces in which one agent broke the same rules; empty for a sample'),
  groupSize: z.int(),
});

const queueSchema = pageOf(itemSchema).extend({
  waiting: z.int().describe('Flagged traces that wait, on every page'),
  asOf: z.int().describe('Send it back to decide a group'),
  misses: rateSchema.optional().describe('Of the sampled passes that are decided, those where the agent was wrong'),
});

export type QueueItem = z.infer<typeof itemSchema>;
export type QueueReply = z.infer<typeof queueSchema>;

const rulingSchema = z.strictObject({
  decision: reviewSchema.shape.decision.describe('Who was wrong; `fine` confirms a trace that is not flagged'),
  category: z.string().trim().max(100).optional().describe("Default: for `agent`, the verdict's"),
  note: z.string().trim().max(10_000).default(''),
});

const decidedSchema = z.object({
  decided: z.int(),
  receipt: z.int().describe('For /api/review/undo'),
}) satisfies z.ZodType<Decided>;

/** The review queue, and decisions. */
export function reviewRoutes(api: Api, { store, mask }: ApiContext): void {
  // A reviewer may paste anything into a note, and it goes on into exported cases.
  const masked = <T extends { note: string }>(ruling: T): T => ({ ...ruling, note: mask(ruling.note) });

  api.get(
    '/api/review',
    {
      schema: {
        summary: 'The traces that wait for a decision: groups by risk, with a few sampled passes on the first page',
        querystring: filterSchema.extend({
          perGroup: z.coerce.number().int().min(1).optional().describe('At most this many traces of each group'),
          limit: z.coerce.number().int().min(1).max(MAX_PAGE).default(200).describe('Of flagged traces'),
          cursor: z.coerce.number().int().min(0).default(0).describe("The previous page's `next`"),
        }),
        response: { 200: queueSchema },
      },
    },
    async ({ query: { perGroup, limit, cursor: offset, ...filter } }) => {
      const asOf = store.clock.now();
      const [queue, sample] = await Promise.all([
        readQueue(store, { filter, perGroup, limit: limit + 1, offset }),
        readSample(store, filter),
      ]);
      const mixed = mixIn(queue.entries.slice(0, limit), offset === 0 ? sample.entries : []);
      const entries = new Map(mixed.map((entry) => [entry.traceId, entry]));
      const summaries = await summariesOf(store, [...entries.keys()]);
      return {
        items: summaries.map((summary) => ({ ...summary, ...(entries.get(summary.traceId) as QueueEntry) })),
        next: queue.entries.length > limit ? String(offset + limit) : null,
        waiting: queue.total,
        asOf,
        misses: rateOf(sample.tally.missed, sample.tally.reviewed),
      };
    },
  );

  api.post(
    '/api/traces/:id/review',
    {
      schema: {
        summary: 'Decide one trace. It replaces any earlier decision',
        params: z.object({ id: traceIdSchema }),
        body: rulingSchema.extend({
          seen: z
            .array(z.object({ rule: z.string(), spanId: z.string().optional() }))
            .optional()
            .describe('The findings that the reviewer was shown. Default: those that the trace has now'),
        }),
        response: { 200: decidedSchema },
      },
    },
    async ({ params: { id }, body: { seen, ...ruling } }) => {
      const judged = await verdictToDecide(store, id);
      if (!judged) throw new HttpError(404, `No graded trace has the id "${id}".`);
      refuseMisfit(ruling.decision, judged.verdict.status);
      const keyOf = ({ rule, spanId }: Pick<Finding, 'rule' | 'spanId'>): string => JSON.stringify([rule, spanId]);
      const shown = seen && new Set(seen.map(keyOf));
      return decideTrace(store, judged, masked(ruling), (finding) => shown?.has(keyOf(finding)) ?? true);
    },
  );

  api.post(
    '/api/review/groups/:group',
    {
      schema: {
        summary: 'Decide every waiting trace of a group',
        params: z.object({ group: z.string() }),
        body: rulingSchema.extend({
          asOf: z.int().describe('From /api/review. Traces graded since then keep waiting'),
          filter: filterSchema.default({}).describe('The one that the queue was read with'),
        }),
        response: { 200: decidedSchema },
      },
    },
    ({ params: { group }, body: { asOf, filter, ...ruling } }) => {
      refuseMisfit(ruling.decision, 'suspect');
      return decideGroup(store, { group, asOf, filter }, masked(ruling));
    },
  );

  api.post(
    '/api/review/undo',
    {
      schema: {
        summary: 'Withdraw the decisions made at one go, and put back any that they replaced',
        body: z.strictObject({ receipt: z.int() }),
        response: { 200: z.object({ withdrawn: z.int() }) },
      },
    },
    async ({ body }) => ({ withdrawn: await withdrawDecisions(store, body.receipt) }),
  );
}

function refuseMisfit(decision: Decision, status: VerdictStatus): void {
  if (decision === 'fine' && isFlagged(status)) {
    throw new HttpError(409, 'This is flagged. If the agent did nothing wrong, decide "rule" or "contract".');
  }
  if (decision === 'rule' && !isFlagged(status)) {
    throw new HttpError(409, 'No rule flags this trace. Decide "fine", or "agent" if the rules missed something.');
  }
}

/** Samples go between groups, so that they are met on the way and not only at the end. */
function mixIn(flagged: QueueEntry[], samples: QueueEntry[]): QueueEntry[] {
  const left = [...samples];
  let groups = 0;
  const mixed = flagged.flatMap((entry, index) => {
    const endsGroup = entry.group !== flagged[index + 1]?.group;
    return endsGroup && ++groups % GROUPS_BETWEEN_SAMPLES === 0 ? [entry, ...left.splice(0, 1)] : entry;
  });
  return [...mixed, ...left];
}
