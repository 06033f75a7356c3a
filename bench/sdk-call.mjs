// Microseconds for a tool call through the SDK, and for the same span made by hand on the same provider.
// The provider exports nothing, which would add one cost to both and flatter the ratio.
import { trace } from '@opentelemetry/api';
import { NodeSDK, tracing } from '@opentelemetry/sdk-node';
import { start, tool } from '@tracegrade/sdk';
import { median } from 'simple-statistics';

new NodeSDK({
  spanProcessors: [new tracing.NoopSpanProcessor()],
  logRecordProcessors: [],
  metricReaders: [],
  autoDetectResources: false,
}).start();
start();

const run = async ({ order_id }) => ({ order_id, amount: 59.9, status: 'delivered', items: ['kettle', 'lamp'] });
const tracer = trace.getTracer('bench');
const calls = {
  wrapped: tool('query_order', run),
  bare: (args) => {
    const attributes = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'query_order',
      'gen_ai.tool.call.arguments': JSON.stringify(args),
    };
    return tracer.startActiveSpan('execute_tool query_order', { attributes }, async (span) => {
      const result = await run(args);
      span.setAttribute('gen_ai.tool.call.result', JSON.stringify(result)).end();
      return result;
    });
  },
};

const CALLS = 10_000;
const times = { wrapped: [], bare: [] };
for (let round = 0; round < 21; round++) {
  for (const [name, call] of Object.entries(calls)) {
    const began = performance.now();
    for (let n = 0; n < CALLS; n++) await call({ order_id: `A-${n}` });
    times[name].push(((performance.now() - began) * 1000) / CALLS);
  }
}
console.log(JSON.stringify({ wrapped: median(times.wrapped), bare: median(times.bare) }));
