import { once } from 'node:events';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startGrpc } from '../../collector/index.js';
import { startRig } from './fixtures/rig.js';

const TURN = `agent('a', () => tool('t', () => 'done')())('go');`;
const STAY = `setInterval(() => {}, 1000); console.log('ready');`;
/** Only the exit can send the spans. */
const LATE = { env: { OTEL_BSP_SCHEDULE_DELAY: '600000' } };

describe('at exit', () => {
  it.each([
    ['the end of the program', '', 0],
    ['process.exit()', 'process.exit(7);', 7],
    ['an uncaught error', `setTimeout(() => { throw new Error('boom'); });`, 1],
    ['a rejection that nothing handles', `tool('u', async () => { throw new Error('boom'); })();`, 1],
  ])('sends its spans after %s', async (_, ending, exitCode) => {
    const rig = await startRig();
    const result = await rig.run(`start(); ${TURN} ${ending}`, LATE);
    expect([result.exitCode, result.stderr.includes('Error: boom')]).toEqual([exitCode, exitCode === 1]);
    expect(rig.traces()[0]).toMatchObject({ output: 'done', tools: [{ tool: 't' }] });
  });

  it.each(['SIGINT', 'SIGTERM'])('still dies of %s, and shows the call in progress', async (signal) => {
    const rig = await startRig();
    const child = rig.run(`start(); agent('a', () => tool('t', () => new Promise(() => {}))())('go'); ${STAY}`, LATE);
    await once(child.stdout, 'data');
    child.kill(signal);
    expect(await child).toMatchObject({ signal });
    expect(rig.traces()[0].tools).toMatchObject([{ tool: 't', status: 'unknown' }]);
  });

  it("leaves a signal to the app's own handler", async () => {
    const rig = await startRig();
    const handler = `process.on('SIGTERM', async () => { console.log(process.listenerCount('SIGTERM')); await sleep(50); ${TURN} process.exit(3); });`;
    const child = rig.run(`${handler} start(); ${STAY}`, LATE);
    await once(child.stdout, 'data');
    child.kill('SIGTERM');
    expect(await child).toMatchObject({ exitCode: 3, stdout: 'ready\n1' });
    expect(rig.spans()).toHaveLength(2);
  });
});

describe('under strain', () => {
  it('loses nothing of a burst', async () => {
    const rig = await startRig();
    await rig.run(
      `start(); const t = tool('t', ({ n }) => n); agent('a', () => { for (let n = 0; n < 10000; n++) t({ n }); })('go');`,
    );
    expect(rig.spans()).toHaveLength(10_001);
  });

  it('says so when its queue is full, and withholds the root of a trace with a hole', async () => {
    const rig = await startRig();
    const code = `start(); await agent('a', async () => { for (let n = 0; n < 8; n++) tool('t', () => n)(); await flush(); })('go');`;
    const { stderr } = await rig.run(code, { env: { OTEL_BSP_MAX_QUEUE_SIZE: '5' } });
    expect(stderr).toContain('3 spans were dropped');
    expect(rig.traces()[0].gaps).toContain('steps');
  });

  it('keeps spans through an outage', async () => {
    let isDown = true;
    const rig = await startRig((app) =>
      app.addHook('onRequest', async (_, reply) =>
        isDown ? reply.code(503).header('retry-after', '60').send() : undefined,
      ),
    );
    const child = rig.run(`start(); ${TURN} ${STAY}`);
    expect(String(await once(child.stderr, 'data'))).toContain('cannot reach the collector');
    isDown = false;
    await expect.poll(rig.spans, { timeout: 30_000 }).toHaveLength(2);
    child.kill('SIGKILL');
  });

  it.each([
    ['drops each connection', (request) => request.socket.destroy(), 'may not have reached'],
    ['never answers', () => {}, 'may not have reached'],
    ['refuses the token', (_, reply) => reply.code(401).send(), 'status 401'],
  ])('ends as usual when the collector %s', async (_, handle, warning) => {
    const rig = await startRig((app) =>
      app.addHook('onRequest', (request, reply, _done) => void handle(request, reply)),
    );
    const result = await rig.run(`start(); console.log(${TURN.slice(0, -1)});`);
    expect(result).toMatchObject({ exitCode: 0, stdout: 'done', stderr: expect.stringContaining(warning) });
  });
});

describe('settings', () => {
  it('puts the environment on the resource', async () => {
    const rig = await startRig();
    await rig.run(`start({ environment: 'staging' }); ${TURN}`);
    expect(rig.spans()[0].resource['deployment.environment.name']).toBe('staging');
    expect(rig.traces()).toMatchObject([{ environment: 'staging' }]);
  });

  it('takes the endpoint and token as options', async () => {
    const seen = [];
    const rig = await startRig((app) =>
      app.addHook('onRequest', async ({ headers }) => void seen.push(headers.authorization)),
    );
    await rig.run(`start({ endpoint: '${rig.url}/', token: 't0' }); ${TURN}`, {
      env: { OTEL_EXPORTER_OTLP_ENDPOINT: '' },
    });
    expect([new Set(seen), rig.spans().length]).toEqual([new Set(['Bearer t0']), 2]);
  });

  it.each(['http/protobuf', 'grpc'])('lets variables win, and sends over %s at exit too', async (protocol) => {
    const rig = await startRig();
    const grpc = await startGrpc({ host: '127.0.0.1', port: 0, sink: rig.sink, log: pino({ level: 'silent' }) });
    onTestFinished(() => grpc.close());
    const env = {
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_EXPORTER_OTLP_ENDPOINT: protocol === 'grpc' ? `http://127.0.0.1:${grpc.port}` : rig.url,
      OTEL_SERVICE_NAME: 'from-env',
      OTEL_RESOURCE_ATTRIBUTES: 'team=care,deployment.environment.name=prod',
    };
    await rig.run(
      `start({ service: 'x', environment: 'x', endpoint: '${rig.url}/wrong' }); ${TURN} await flush(); ${TURN} process.exit();`,
      { env },
    );
    expect(rig.traces()).toMatchObject(
      Array(2).fill({ service: 'from-env', environment: 'prod', attributes: { team: 'care' } }),
    );
  });

  it.each([
    ['start();', { OTEL_SDK_DISABLED: 'true' }],
    ['start();', { OTEL_TRACES_EXPORTER: 'none' }],
    ['start();', { OTEL_TRACES_SAMPLER: 'always_off' }],
    ['', {}],
  ])('only runs the functions after "%s" with %j', async (setup, env) => {
    const rig = await startRig();
    const result = await rig.run(
      `${setup} console.log(agent('a', () => { setOutcome(1); return tool('t', () => 'done')(); })('go'));`,
      { env },
    );
    expect([result.stdout, result.stderr, rig.spans()]).toEqual(['done', '', []]);
  });
});

describe("with the app's own provider", () => {
  const provider = (processors) => `
    import { trace } from '@opentelemetry/api';
    import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
    import { tracing } from '@opentelemetry/sdk-node';
    trace.setGlobalTracerProvider(new tracing.BasicTracerProvider({ spanProcessors: [${processors}] }));`;
  const REQUEST = `trace.getTracer('app').startActiveSpan('request', (span) => { ${TURN} span.end(); });`;

  it("joins the app's trace, and flushes the provider", async () => {
    const rig = await startRig();
    await rig.run(`${provider('new tracing.BatchSpanProcessor(new OTLPTraceExporter())')} start(); ${REQUEST}`);
    const [tool, agent, request] = rig.spans();
    expect([tool.parentId, agent.parentId, request.name]).toEqual([agent.spanId, request.spanId, 'request']);
  });

  it("records the environment, although the resource is the app's", async () => {
    const rig = await startRig();
    const app = provider('new tracing.BatchSpanProcessor(new OTLPTraceExporter())');
    await rig.run(`${app} start({ environment: 'staging' }); ${REQUEST}`);
    expect(rig.traces()).toMatchObject([{ environment: 'staging' }]);
  });

  it('also sends its own spans to an endpoint that it is given', async () => {
    const rig = await startRig();
    await rig.run(`${provider('')} start({ endpoint: '${rig.url}' }); ${REQUEST}`);
    expect(rig.spans().map(({ name }) => name)).toEqual(['execute_tool t', 'invoke_agent a']);
    expect(rig.traces()).toMatchObject([{ output: 'done', gaps: [] }]);
  });
});
