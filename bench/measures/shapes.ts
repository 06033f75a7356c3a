import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeTraces } from '../../formats/index.js';
import { grade, loadRules } from '../../rules/index.js';
import type { ServerProcess } from '../../test/process.js';
import { textMessage, turnSpans, type WireSpan, wireAttributes } from '../../test/spans.js';
import { assembleTrace } from '../../trace/index.js';
import { medianOf, timeCommand } from '../command.js';
import { post } from '../load.js';
import { type Bench, figure, inRepo, REFUND_RULES, type Row, secondsOf, withServer } from '../measure.js';
import { gradedRate } from '../probes.js';
import { encodeRequest, endless, type Request } from '../requests.js';
import { hex, prose, refundSpans, refundTrace, seeded } from '../workload.js';

/** Traffic of other shapes than the standard load's. */
export async function* shapes(bench: Bench): AsyncIterable<Row> {
  const seconds = bench.full ? 10 : 4;
  yield* await withServer(bench, [], async (server) => {
    const rows: Row[] = [];
    const rate = async (
      what: string,
      next: () => Request,
      options: { connections?: number; whole?: number },
    ): Promise<void> => {
      const { body, spans } = next();
      await post(server.url, { body, spans, encoding: 'json' });
      await gradedRate(server, { next, seconds: 3, ...options });
      const value = await gradedRate(server, { next, seconds, ...options });
      rows.push({ what, ours: `${figure(value)} spans/s, ${figure((value * body.length) / spans / 1e6)} MB/s` });
    };
    await rate('Stored and graded: the real captures', captures(), { whole: 1 });
    await rate('Stored and graded: 100 KB prompts that repeat their history', endless(longPrompts(), 12, 'json'), {});
    const single = endless(refundSpans(3, 500), 1, 'json');
    await rate('Stored and graded: one span a request, 200 connections', single, { connections: 200, whole: 1 });
    rows.push(await conversation(server), await longTrace());
    if (bench.airline) {
      const { seconds: taken } = await timeCommand('import', bench.airline, '--url', server.url);
      rows.push({ what: '`import` of the airline runs, until graded', ours: `${figure(taken)} s` });
    }
    return rows;
  });
}

function captures(): () => Request {
  const folder = inRepo('trace/fixtures');
  const names = readdirSync(folder).filter((name) => /(?<!\.logs)\.otlp\.json$/.test(name));
  const read = (name: string): string =>
    readFileSync(join(folder, name), 'utf8').replaceAll('conv-42', `conv-42 ${name}`);
  const parts = names.flatMap((name) => JSON.parse(read(name)).resourceSpans);
  const text = JSON.stringify({ resourceSpans: parts });
  const spans = decodeTraces(Buffer.from(text), 'json').evidence.length;
  const random = seeded('captures');
  return () => {
    const fresh = hex(random, 8);
    const body = text.replace(/("traceId":"\w{24})\w{8}/g, `$1${fresh}`).replaceAll('conv-42', fresh);
    return { body: Buffer.from(body), spans, encoding: 'json' };
  };
}

function longPrompts(): WireSpan[] {
  const random = seeded('prompts');
  return Array.from({ length: 20 }).flatMap(() => {
    const history = Array.from({ length: 41 }, (_, turn) =>
      JSON.parse(textMessage(turn % 2 ? 'assistant' : 'user', prose(random, 340))),
    );
    const prompt = wireAttributes({ 'gen_ai.input.messages': JSON.stringify(history.flat()) });
    return refundTrace(random, 1_790_000_000_000).map((span) =>
      span.name.startsWith('chat') ? { ...span, attributes: [...span.attributes, ...prompt] } : span,
    );
  });
}

/** Each turn is sent once the one before has its verdict. */
async function conversation(server: ServerProcess): Promise<Row> {
  const random = seeded('turns');
  const times: number[] = [];
  for (let turn = 0; turn < 200; turn++) {
    const spans = refundTrace(random, 1_790_000_000_000 + turn * 60_000, 'one long conversation');
    await post(server.url, encodeRequest(spans, 'json'));
    times.push(await secondsOf(() => server.settled()));
  }
  const [early, late] = [times.slice(25, 75), times.slice(150)].map(
    (part) => part.reduce((a, b) => a + b) / part.length,
  ) as [number, number];
  return {
    what: 'A 200-turn conversation: time to a verdict, turns 151 to 200',
    ours: `${figure(late * 1000)} ms`,
    against: `${figure(late / early)}× turns 26 to 75`,
    target: 'flat, within 20%',
    met: late <= 1.2 * early,
  };
}

async function longTrace(): Promise<Row> {
  const rules = await loadRules(REFUND_RULES);
  const timeOf = (steps: number): Promise<number> => {
    const calls = Array.from({ length: steps }, (_, step) => {
      const order = { order_id: `A-${10_000 + (step >> 1)}`, amount: 5 };
      return { tool: step % 2 ? 'refund_apply' : 'query_order', args: order, result: order };
    });
    const { body } = encodeRequest(turnSpans({ calls }), 'json');
    return medianOf(7, () =>
      secondsOf(() => grade(assembleTrace(decodeTraces(body, 'json').evidence, 'ended').trace, rules)),
    );
  };
  await timeOf(1000);
  const [short, long] = [await timeOf(1000), await timeOf(10_000)];
  return {
    what: 'A 10,000-step trace, from bytes to verdict',
    ours: `${figure(long * 1000)} ms`,
    against: `${figure(long / short)}× 1,000 steps`,
    target: 'linear: under 20×',
    met: long < 20 * short,
  };
}
