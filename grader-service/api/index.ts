import { createRequire } from 'node:module';
import swagger from '@fastify/swagger';
import type { FastifyInstance } from 'fastify';
import { jsonSchemaTransform, validatorCompiler, type ZodTypeProvider } from 'fastify-type-provider-zod';
import { isDeeperThan, MAX_JSON_DEPTH, parseJson } from '../../trace/index.js';
import type { Api, ApiContext } from './context.js';
import { HttpError } from './http-error.js';
import { overviewRoutes } from './overview.js';
import { pageRoutes } from './page.js';
import { queryRoutes } from './query.js';
import { reviewRoutes } from './review.js';
import { ruleTrialRoutes } from './rule-trials.js';
import { ruleRoutes } from './rules.js';
import { searchRoutes } from './search.js';
import { tracePartRoutes } from './trace-parts.js';
import { traceRoutes } from './traces.js';
import { upkeepRoutes } from './upkeep.js';
import { writeRoutes } from './writes.js';

const ROUTES: ((api: Api, context: ApiContext) => void)[] = [
  traceRoutes,
  writeRoutes,
  upkeepRoutes,
  queryRoutes,
  ruleRoutes,
  ruleTrialRoutes,
  overviewRoutes,
  searchRoutes,
  tracePartRoutes,
  reviewRoutes,
  pageRoutes,
];

// An imported record wraps its values in a few more levels than a file does.
const MAX_BODY_DEPTH = MAX_JSON_DEPTH * 2;

/** The HTTP API, as a Fastify plugin. */
export async function apiRoutes(app: FastifyInstance, context: ApiContext): Promise<void> {
  app.setValidatorCompiler(validatorCompiler);
  // Response schemas describe and type the replies. Checking each reply against them again would only cost time.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  // Every body is JSON, whatever `curl -d` calls it. The Origin check is what keeps other pages' forms out.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: unknown, body: Buffer) => parseBody(body));

  const { version } = createRequire(import.meta.url)('#package/package.json');
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'tracegrade', version },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{ token: [] }, {}],
    },
    transform: jsonSchemaTransform,
  });
  app.get('/api/openapi.json', { config: { needs: 'open' }, schema: { hide: true } }, async () => app.swagger());
  for (const routes of ROUTES) routes(app.withTypeProvider<ZodTypeProvider>(), context);
}

function parseBody(body: Buffer): unknown {
  if (body.length === 0) return undefined;
  let value: ReturnType<typeof parseJson>;
  try {
    value = parseJson(new TextDecoder().decode(body));
  } catch (error) {
    throw new HttpError(400, `The body is not JSON: ${(error as Error).message}`);
  }
  if (isDeeperThan(value, MAX_BODY_DEPTH))
    throw new HttpError(400, `The body nests deeper than ${MAX_BODY_DEPTH} levels.`);
  return value;
}
