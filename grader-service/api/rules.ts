import * as z from 'zod';
import type { Api, ApiContext } from './context.js';

export function ruleRoutes(api: Api, { rules }: ApiContext): void {
  api.get(
    '/api/rules',
    {
      schema: {
        summary: 'The rule files in force',
        response: {
          200: z.object({
            hash: z.string(),
            sources: z.array(z.object({ path: z.string(), text: z.string() })),
            problem: z.string().optional().describe('Why the files on disk are not the ones in force'),
          }),
        },
      },
    },
    async () => ({ hash: rules.current.hash, sources: rules.current.sources, problem: rules.problem }),
  );
}
