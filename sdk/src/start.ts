import { context, createContextKey, type ProxyTracerProvider, ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { baseOf } from './api.js';
import { flushOnExit } from './exit.js';
import { otlpVariable, type ReadableSpan } from './exporter.js';
import { isDisabled, settings } from './settings.js';
import { SpanQueue } from './span-queue.js';
import { messageOf, warn } from './warn.js';

/** An `OTEL_*` variable wins over the option for the same thing. */
export interface StartOptions {
  /** The service's name. Default: OpenTelemetry's `unknown_service`. */
  service?: string;
  /** The version of every agent that states none of its own. */
  version?: string;
  /** Such as `production` or `staging`. */
  environment?: string;
  /** Where tracegrade listens. Default: `http://localhost:4318`. */
  endpoint?: string;
  /** The token that lets an agent send, when the server asks for one. */
  token?: string;
  /** Characters kept of each recorded value. Default: 500,000. */
  maxValueLength?: number;
}

let isStarted = false;
let queue: SpanQueue | undefined;
let appProvider: { forceFlush?(): Promise<void> } | undefined;

/** Starts recording, through the app's tracer provider if one is registered by now. Later calls do nothing. */
export function start(options: StartOptions = {}): void {
  if (isStarted) return;
  isStarted = true;
  settings.version = options.version;
  settings.token = options.token;
  settings.maxValueLength = options.maxValueLength ?? settings.maxValueLength;
  if (isDisabled()) return;

  settings.isRecording = true;
  appProvider = registeredProvider();
  if (appProvider) join(options);
  else startProvider(options);
  flushOnExit({ flushBlocking: () => queue?.flushBlocking(), flushApp: appProvider && flushApp });
}

/** Sends every span that has ended. It never rejects. Await it where a process is frozen between requests. */
export async function flush(): Promise<void> {
  await Promise.all([queue?.forceFlush(), flushApp()]);
}

async function flushApp(): Promise<void> {
  try {
    await appProvider?.forceFlush?.();
  } catch (error) {
    warn(`the app's tracer provider could not send its spans: ${messageOf(error)}`);
  }
}

function registeredProvider(): object | undefined {
  const provider = trace.getTracerProvider() as Partial<ProxyTracerProvider>;
  if (!provider.getDelegateTracer) return provider;
  return provider.getDelegateTracer('@tracegrade/sdk') && provider.getDelegate?.();
}

function join(options: StartOptions): void {
  // Without a context manager, no call would know its turn.
  const probe = ROOT_CONTEXT.setValue(createContextKey('tracegrade probe'), true);
  if (context.with(probe, () => context.active() !== probe)) startNodeSdk(options, []);
  settings.environment = options.environment;
  if (!options.endpoint) return;
  // The app's variables say where its own exporter sends, so here the option wins.
  settings.endpoint = options.endpoint;
  queue = queueFor(settings);
  settings.onEnd = (span) => 'resource' in span && queue?.onEnd(span as unknown as ReadableSpan);
}

function startProvider(options: StartOptions): void {
  const usesOtlp = (process.env.OTEL_TRACES_EXPORTER?.trim() || 'otlp') === 'otlp';
  if (!otlpVariable('ENDPOINT')) settings.endpoint = options.endpoint;
  if (usesOtlp) queue = queueFor(settings);
  startNodeSdk(options, queue && [queue]);
  if (!usesOtlp) appProvider = registeredProvider();
}

function queueFor({ endpoint, token }: StartOptions): SpanQueue {
  const path = otlpVariable('PROTOCOL') === 'grpc' ? '' : '/v1/traces';
  const hasToken = /(?:^|,)\s*authorization\s*=/i.test(otlpVariable('HEADERS') ?? '');
  return new SpanQueue({
    url: endpoint && baseOf(endpoint) + path,
    headers: token && !hasToken ? { authorization: `Bearer ${token}` } : undefined,
  });
}

function startNodeSdk({ service, environment }: StartOptions, spanProcessors: SpanQueue[] | undefined): void {
  // It takes a while to load, and an app with its own provider seldom needs it.
  const { NodeSDK, resources }: typeof import('@opentelemetry/sdk-node') = require('@opentelemetry/sdk-node');
  const unlessSet = <T>(variable: string, value: T): T | undefined => (process.env[variable] ? undefined : value);
  const attributes = {
    ...(service && { 'service.name': service }),
    ...(environment && { 'deployment.environment.name': environment }),
  };
  new NodeSDK({
    spanProcessors,
    resource: resources.defaultResource().merge(resources.resourceFromAttributes(attributes)),
    // The default detectors record the command line, where secrets often are.
    resourceDetectors: unlessSet('OTEL_NODE_RESOURCE_DETECTORS', [resources.envDetector]),
    metricReaders: unlessSet('OTEL_METRICS_EXPORTER', []),
    logRecordProcessors: unlessSet('OTEL_LOGS_EXPORTER', []),
  }).start();
}
