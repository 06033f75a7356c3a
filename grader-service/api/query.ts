import * as z from 'zod';
import { describeViews, EXAMPLE_QUERIES, QueryError, QueryRunner } from '../../store/index.js';
import type { Api, ApiContext } from './context.js';
import { HttpError } from './http-error.js';

const resultSchema = z.object({
  columns: z.array(z.string()),
  types: z.array(z.string()).describe("ClickHouse's name for each column's type"),
  rows: z.array(z.array(z.unknown())).describe('Integers past 2^53 are strings, and times are ISO 8601'),
});

const described = { name: z.string(), description: z.string() };
const viewsSchema = z.object({
  views: z.array(z.object({ ...described, columns: z.array(z.object({ ...described, type: z.string() })) })),
  examples: z.array(z.object({ title: z.string(), sql: z.string() })),
});

/** Users' own SQL. */
export function queryRoutes(api: Api, { store }: ApiContext): void {
  const runner = new QueryRunner(store);
  api.addHook('preClose', () => runner.close());

  api.post(
    '/api/query',
    {
      config: { needs: 'read' },
      schema: {
        summary: 'Run one SELECT on the views',
        body: z.object({ sql: z.string() }),
        response: { 200: resultSchema },
      },
    },
    async ({ body }, reply) => {
      const abandoned = new AbortController();
      reply.raw.once('close', () => abandoned.abort());
      try {
        return await runner.run(body.sql, abandoned.signal);
      } catch (error) {
        if (!(error instanceof QueryError)) throw error;
        if (error.kind === 'busy') reply.header('retry-after', '1');
        throw new HttpError(error.kind === 'busy' ? 503 : 400, error.message);
      }
    },
  );

  api.get(
    '/api/query/schema',
    { schema: { summary: 'The views that a query can read, and examples', response: { 200: viewsSchema } } },
    async () => ({ views: describeViews(), examples: EXAMPLE_QUERIES }),
  );
}
