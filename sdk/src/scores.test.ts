import { expect, it } from 'vitest';
import { startRig, tracesOf } from './fixtures/rig.js';

/** A collector that also takes scores, and notes each request. */
async function scoreRig(status = 200) {
  const requests = [];
  const rig = await startRig((app) =>
    app.post('/api/traces/:id/scores', async ({ params, body, headers }, reply) => {
      requests.push({ ...Object(params), body, authorization: headers.authorization });
      return reply.code(status).send({});
    }),
  );
  return { ...rig, requests };
}

it('records the scores that are given during a turn', async () => {
  const [{ scores }] = await tracesOf(`
    agent('a', () => {
      setScore('relevance', 0.9);
      tool('check', () => setScore('relevance', 0, { label: 'fail', comment: 'Off topic.' }))();
      setScore('tone', 'polite');
      agent('critic', () => setScore('grounded', false))('Check it.');
    })('go');`);
  expect(scores).toEqual({
    relevance: { value: 0, label: 'fail', comment: 'Off topic.' },
    tone: { value: 'polite' },
    grounded: { value: false },
  });
});

it('says so when a score comes after its turn has ended', async () => {
  const rig = await startRig();
  const { stderr } = await rig.run(`start(); agent('a', () => void setImmediate(setScore, 'late', 1))('go');`);
  expect(stderr).toBe('tracegrade: the score "late" came after its turn had ended, and is lost. Use sendScore().');
});

it("sends a later score to its turn's trace, where spans go", async () => {
  const rig = await scoreRig();
  const { stdout } = await rig.run(
    `start({ endpoint: '${rig.url}/v1/traces', token: 't0' });
    console.log(await sendScore(agent('a', currentTraceId)('go'), 'stars', 1, { label: 'bad', comment: 'Slow.' }));`,
    { env: { OTEL_EXPORTER_OTLP_ENDPOINT: '' } },
  );
  expect(stdout).toBe('true');
  expect(rig.requests).toEqual([
    {
      id: rig.traces()[0].id,
      body: { name: 'stars', value: 1, label: 'bad', comment: 'Slow.' },
      authorization: 'Bearer t0',
    },
  ]);
});

it("sends the exporter's headers only to the exporter's address", async () => {
  const [collector, server] = [await scoreRig(), await scoreRig()];
  const env = { OTEL_EXPORTER_OTLP_HEADERS: 'Authorization=Bearer%20t1' };
  const code = `await sendScore('abc', 'stars', 4);`;
  await collector.run(code, { env });
  await collector.run(code, { env: { ...env, TRACEGRADE_URL: server.url } });
  await collector.run(code, { env: { ...env, TRACEGRADE_URL: server.url, TRACEGRADE_TOKEN: 't2' } });
  expect(collector.requests).toEqual([{ id: 'abc', body: { name: 'stars', value: 4 }, authorization: 'Bearer t1' }]);
  expect(server.requests.map(({ authorization }) => authorization)).toEqual([undefined, 'Bearer t2']);
});

it.each([
  [{}, 'status 401'],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, 'set TRACEGRADE_URL'],
])('reports a score that was not stored with %j, and does not throw', async (env, reason) => {
  const rig = await scoreRig(401);
  const result = await rig.run(`console.log(await sendScore('abc', 'stars', 4));`, { env });
  expect(result).toMatchObject({ exitCode: 0, stdout: 'false', stderr: expect.stringContaining(reason) });
});

it.each([{ OTEL_SDK_DISABLED: 'true' }, { OTEL_TRACES_SAMPLER: 'always_off' }])(
  'sends no score with %j',
  async (env) => {
    const rig = await scoreRig();
    const code = `start(); console.log(await sendScore(agent('a', currentTraceId)('go'), 'stars', 4));`;
    const { stdout, stderr } = await rig.run(code, { env });
    expect([stdout, stderr, rig.requests]).toEqual(['false', '', []]);
  },
);
