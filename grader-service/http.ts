import Fastify, { type FastifyBaseLogger, type FastifyError, type FastifyInstance, LogController } from 'fastify';
import { type Store, StoreError } from '../store/index.js';
import type { Access } from './access.js';
import type { Metrics } from './metrics.js';

export interface HttpOptions {
  store: Store;
  access: Access;
  metrics: Metrics;
  log: FastifyBaseLogger;
  publicUrl?: string;
}

/** The one port, with what every role has on it: access checks, error replies, health and metrics. */
export function createHttpServer({ store, access, metrics, log, publicUrl }: HttpOptions): FastifyInstance {
  const app = Fastify({
    loggerInstance: log,
    // A request's URL can hold search text.
    logController: new LogController({ disableRequestLogging: true }),
    routerOptions: { maxParamLength: 4096 },
    // Its 503 has no Retry-After, and a request that is let in while the server drains can still be stored.
    return503OnClosing: false,
  });
  access.guard(app, publicUrl);

  app.setErrorHandler((error: FastifyError, request, reply) => {
    if (error instanceof StoreError) {
      request.log.error({ route: request.routeOptions.url }, error.message);
      return reply.code(503).header('retry-after', '1').send({ message: error.message });
    }
    if (error.statusCode) return reply.code(error.statusCode).send({ message: error.message });
    // A message can quote data, so the log gets only the kind of error and where it was thrown.
    const frames = error.stack?.split('\n').filter((line) => /^ {4}at /.test(line));
    request.log.error({ route: request.routeOptions.url, frames }, `Unexpected ${error.name}`);
    return reply.code(500).send({ message: `Unexpected ${error.name}; the server's log says where.` });
  });

  const open = { config: { needs: 'open' } } as const;
  app.get('/healthz', open, async () => ({ status: 'ok' }));
  app.get('/readyz', open, async () => {
    await store.ping();
    return { status: 'ready' };
  });
  app.get('/metrics', (_, reply) => {
    reply.type(metrics.registry.contentType);
    return metrics.registry.metrics();
  });
  return app;
}
