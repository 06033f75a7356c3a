import { isIPv6 } from 'node:net';
import { promisify } from 'node:util';
import type * as Grpc from '@grpc/grpc-js';
import pLimit from 'p-limit';
import { encodeResponse, type Signal } from '../formats/index.js';
import { Intake, METRICS_IGNORED, type RequestStats, type Upload } from './intake.js';
import { COLLECTOR_LIMITS, type CollectorLimits } from './limits.js';
import { busy, type Log, Refusal, reportFailure } from './refusal.js';
import type { Sink } from './sink.js';

export interface GrpcOptions extends Partial<CollectorLimits> {
  host: string;
  port: number;
  sink: Sink;
  /** Given the call's `authorization` metadata, before its message is read. */
  authorize?(authorization: string | undefined): boolean;
  onRequest?(stats: RequestStats): void;
  log: Log;
}

export interface GrpcServer {
  port: number;
  /** Answers the calls in progress, then stops. */
  close(): Promise<void>;
}

type Refuse = (signal: Signal, error: unknown) => { code: number; details: string };

const SIGNALS: Record<string, Signal> = {
  '/opentelemetry.proto.collector.trace.v1.TraceService/Export': 'traces',
  '/opentelemetry.proto.collector.logs.v1.LogsService/Export': 'logs',
  '/opentelemetry.proto.collector.metrics.v1.MetricsService/Export': 'metrics',
};

// grpc-js shows a message only once it is whole, so its bytes cannot be counted as they come. Instead a few calls read
// at a time, and flow control holds the others back. One that outlasts its turn reads on, counted at a nominal size.
const READING_AT_ONCE = 4;
const TURN_MS = 250;
const NOMINAL_BYTES = 8 * 2 ** 20;
const CLOSE_TIMEOUT_MS = 5_000;

export async function startGrpc(options: GrpcOptions): Promise<GrpcServer> {
  const { host, port, sink, authorize, onRequest, log, ...limits } = options;
  const grpc = await import('@grpc/grpc-js');
  // It would print its own copy of the errors that are reported here.
  if (!process.env.GRPC_VERBOSITY) grpc.setLogVerbosity(grpc.logVerbosity.NONE);
  const intake = new Intake(sink, { ...COLLECTOR_LIMITS, ...limits });
  const refuse: Refuse = (signal, error) => {
    const { statusCode, code, message } = reportFailure(error, log);
    onRequest?.({ transport: 'grpc', signal, statusCode, accepted: 0, rejected: 0, bytes: 0 });
    return { code, details: message };
  };
  const server = new grpc.Server({
    'grpc.max_receive_message_length': intake.limits.bodyBytes,
    'grpc.max_concurrent_streams': 256,
    'grpc.enable_channelz': 0,
    interceptors: [admission(grpc, intake, refuse, authorize)],
  });

  const same = (bytes: Buffer): Buffer => bytes;
  for (const [path, signal] of Object.entries(SIGNALS)) {
    const handle: Grpc.handleUnaryCall<Buffer, Buffer> = async ({ request }, respond) => {
      try {
        const decoded = signal === 'metrics' ? METRICS_IGNORED : await intake.store(signal, request, 'protobuf');
        const { evidence, rejected, reason } = decoded;
        if (rejected > 0) log.warn({ signal, rejected, reason }, 'Rejected part of an OTLP request');
        const bytes = request.length;
        onRequest?.({ transport: 'grpc', signal, statusCode: 200, accepted: evidence.length, rejected, bytes });
        respond(null, encodeResponse(signal, decoded, 'protobuf'));
      } catch (error) {
        respond(refuse(signal, error));
      }
    };
    server.register(path, handle, same, same, 'unary');
  }

  const address = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  try {
    return {
      port: await promisify(server.bindAsync).call(server, address, grpc.ServerCredentials.createInsecure()),
      async close(): Promise<void> {
        const timer = setTimeout(() => server.forceShutdown(), CLOSE_TIMEOUT_MS);
        await new Promise((resolve) => server.tryShutdown(resolve));
        clearTimeout(timer);
      },
    };
  } catch (error) {
    server.forceShutdown();
    const { message } = error as Error;
    const cause = message.includes('EADDRINUSE') ? 'the port is in use. Choose another with --grpc-port' : message;
    throw new Error(`Cannot listen for OTLP/gRPC on ${address}: ${cause}.`);
  }
}

/** Decides whether and when a call's message is read. */
function admission(
  grpc: typeof Grpc,
  intake: Intake,
  refuse: Refuse,
  authorize: GrpcOptions['authorize'],
): Grpc.ServerInterceptor {
  const takeTurn = pLimit(READING_AT_ONCE);
  return (method, call) => {
    let over = false;
    let endTurn: (() => void) | undefined;
    const timers: NodeJS.Timeout[] = [];
    const upload: Upload = {
      bytes: 0,
      since: performance.now(),
      refuse(error) {
        stopReading();
        call.sendStatus(refuse(SIGNALS[method.path] as Signal, error));
      },
    };

    function stopReading(): void {
      over = true;
      for (const timer of timers) clearTimeout(timer);
      intake.release(upload);
      endTurn?.();
    }
    async function read(start: () => void): Promise<void> {
      if (over) return;
      if (intake.full) return upload.refuse(busy());
      await new Promise<void>((resolve) => {
        endTurn = resolve;
        const outlast = (): void => {
          resolve();
          intake.grow(upload, NOMINAL_BYTES);
        };
        const expire = (): void => upload.refuse(new Refusal('The message did not arrive in time.', 408));
        timers.push(setTimeout(outlast, TURN_MS), setTimeout(expire, intake.limits.bodyTimeoutMs));
        start();
      });
    }

    return new grpc.ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata(metadata, next) {
            if (authorize && !authorize(metadata.get('authorization')[0]?.toString())) {
              upload.refuse(new Refusal('Send a token that may write, as "authorization: Bearer TOKEN".', 401));
            } else void takeTurn(read, () => next(metadata));
          },
          onReceiveHalfClose(next) {
            stopReading();
            next();
          },
          onCancel: stopReading,
        }),
    });
  };
}
