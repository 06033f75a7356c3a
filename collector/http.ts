import type { FastifyInstance, FastifyRequest } from 'fastify';
import { type Encoding, encodeResponse, encodeStatus, type Signal } from '../formats/index.js';
import { discardBody, readBody } from './body.js';
import { Intake, METRICS_IGNORED, type RequestStats } from './intake.js';
import { COLLECTOR_LIMITS, type CollectorLimits } from './limits.js';
import { Refusal, reportFailure } from './refusal.js';
import type { Sink } from './sink.js';

export interface OtlpRoutesOptions extends Partial<CollectorLimits> {
  sink: Sink;
  onRequest?(stats: RequestStats): void;
}

const OTLP_PATHS: Readonly<Record<string, Signal>> = {
  '/v1/traces': 'traces',
  '/v1/logs': 'logs',
  '/v1/metrics': 'metrics',
  '/api/public/otel/v1/traces': 'traces',
};

const CONTENT_TYPES = { json: 'application/json', protobuf: 'application/x-protobuf' };

/** OTLP/HTTP as a Fastify plugin. Its body handling and error replies stay within its own routes. */
export async function otlpRoutes(app: FastifyInstance, options: OtlpRoutesOptions): Promise<void> {
  const { sink, onRequest, ...limits } = options;
  const intake = new Intake(sink, { ...COLLECTOR_LIMITS, ...limits });

  // The handlers read the body themselves, so that it is counted as it arrives.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _body, done) => done(null));

  app.setErrorHandler((error, request, reply) => {
    const { statusCode, ...status } = reportFailure(error, request.log);
    const signal = (request.routeOptions.config as unknown as { signal: Signal }).signal;
    const encoding = encodingOf(request) ?? 'json';
    discardBody(request.raw, intake.limits.bodyTimeoutMs);
    onRequest?.({ transport: 'http', signal, statusCode, accepted: 0, rejected: 0, bytes: 0 });
    // An exporter gives up at once when the wait is longer than its own timeout.
    if (statusCode === 503) reply.header('retry-after', '1');
    reply.code(statusCode).type(CONTENT_TYPES[encoding]).send(encodeStatus(status, encoding));
  });

  for (const [path, signal] of Object.entries(OTLP_PATHS)) {
    app.post(path, { config: { signal } }, async (request, reply) => {
      const encoding = encodingOf(request);
      if (!encoding) throw new Refusal('Content-Type must be application/json or application/x-protobuf.', 415);
      let [decoded, bytes] = [METRICS_IGNORED, 0];
      if (signal === 'metrics') discardBody(request.raw, intake.limits.bodyTimeoutMs);
      else {
        // In a callback, so that the body is not kept while its spans wait to be stored.
        decoded = await readBody(request.raw, intake).then((body) => {
          bytes = body.length;
          return intake.store(signal, body, encoding);
        });
      }
      const { evidence, rejected, reason } = decoded;
      if (rejected > 0) request.log.warn({ signal, rejected, reason }, 'Rejected part of an OTLP request');
      onRequest?.({ transport: 'http', signal, statusCode: 200, accepted: evidence.length, rejected, bytes });
      reply.type(CONTENT_TYPES[encoding]);
      return encodeResponse(signal, decoded, encoding);
    });
  }
}

function encodingOf(request: FastifyRequest): Encoding | undefined {
  const subtype = /^application\/(json|(?:x-)?protobuf)\s*(?:;|$)/i.exec(request.headers['content-type'] ?? '')?.[1];
  if (subtype === undefined) return undefined;
  return subtype.toLowerCase() === 'json' ? 'json' : 'protobuf';
}
