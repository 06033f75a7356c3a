import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { decodeTraces } from '../../formats/index.js';
import { readTraces } from '../../index.js';
import { compileRules, grade, type RuleSet, readRuleSources } from '../../rules/index.js';
import { assembleTrace, type Trace } from '../../trace/index.js';
import { type Bench, inRepo, type Row, versus } from '../measure.js';
import { encodeRequest } from '../requests.js';
import { inChunks, refundSpans, SPANS_A_TRACE } from '../workload.js';

const FOUR_CHECKS = `rules:
  - { id: looked-up, severity: hard, require: "tool = 'query_order'" }
  - { id: nothing-forbidden, severity: hard, forbid: "tool = 'delete_account'" }
  - { id: in-order, severity: hard, each: "tool = 'refund_apply'", preceded_by: "tool = 'query_order'" }
  - { id: right-order, severity: hard, each: "tool = 'refund_apply'", assert: "args.order_id = $trace.tools[0].args.order_id" }`;

export async function* engine({ peers, airline }: Bench): AsyncIterable<Row> {
  const traces = inChunks(refundSpans(2, 500), SPANS_A_TRACE).map(
    (spans) => assembleTrace(decodeTraces(encodeRequest(spans, 'json').body, 'json').evidence, 'ended').trace,
  );
  const ours = await gradingRate(traces, compileRules([{ path: 'four.yaml', text: FOUR_CHECKS }]));
  const theirs = peers && (await agentevalsRate(peers.folder, traces));
  yield versus('Engine on ready traces, four checks', ours, 'traces/s', 20, 'agentevals', theirs);

  if (!airline) return yield { what: 'The airline pack', ours: 'not run: needs --airline' };
  const runs: Trace[] = [];
  for await (const trace of readTraces(airline)) runs.push(trace);
  const sources = await readRuleSources(inRepo('examples/airline/rules'));
  const interpreted = await gradingRate(runs, compileRules(sources, { evaluator: 'library' }));
  yield versus(
    'The airline pack',
    await gradingRate(runs, compileRules(sources)),
    'traces/s',
    10,
    '`jsonata`',
    interpreted,
  );
}

// Each pass grades copies, since the engine keeps indexes for a trace that it has seen.
function gradingRate(traces: Trace[], rules: RuleSet): Promise<number> {
  return rateOf(
    () => structuredClone(traces),
    (trace) => grade(trace, rules),
  );
}

async function agentevalsRate(folder: string, traces: Trace[]): Promise<number> {
  const { createTrajectoryMatchEvaluator: create } = await import(
    pathToFileURL(join(folder, 'node_modules/agentevals/dist/index.js')).href
  );
  const messagesOf = (calls: Trace['tools']): object[] =>
    calls.flatMap(({ tool: name, args, result, callId: id }) => [
      { role: 'assistant', content: '', tool_calls: [{ id, function: { name, arguments: JSON.stringify(args) } }] },
      { role: 'tool', tool_call_id: id, content: JSON.stringify(result ?? '') },
    ]);
  const checks = [
    ['superset', 'ignore', 'query_order'],
    ['subset', 'ignore', ''],
    ['strict', 'ignore', ''],
    ['superset', 'exact', 'refund_apply'],
  ].map(([trajectoryMatchMode, toolArgsMatchMode, only]) => ({
    only,
    run: create({ trajectoryMatchMode, toolArgsMatchMode }),
  }));
  const ready = traces.map(({ tools }) =>
    checks.map(({ only, run }) => {
      const referenceOutputs = messagesOf(tools.filter(({ tool }) => !only || tool === only));
      return run.bind(null, { outputs: messagesOf(tools), referenceOutputs });
    }),
  );
  return rateOf(
    () => ready,
    async (calls) => {
      for (const call of calls) assert((await call()).score);
    },
  );
}

/** Items a second over two seconds of work, after one of warming up. Making the items is not timed. */
async function rateOf<Item>(items: () => Item[], work: (item: Item) => Promise<unknown>): Promise<number> {
  let rate = 0;
  for (const budget of [1000, 2000]) {
    let [done, spent] = [0, 0];
    while (spent < budget) {
      const batch = items();
      const start = performance.now();
      for (const item of batch) await work(item);
      spent += performance.now() - start;
      done += batch.length;
    }
    rate = done / (spent / 1000);
  }
  return rate;
}
