import { runCli } from './cli.js';
import type { ServerProcess } from './process.js';

/** A step list with a sub-agent, a call of each status that approvals give, a cost, an error and scores. */
export const OPS_RECORD = {
  id: 'ops',
  agent: 'sre',
  environment: 'prod',
  user: 'user-7',
  task: 'Clean up the cluster.',
  models: [{ model: 'house-large', provider: 'us', calls: 2, input: 1000, cached: 200, output: 100, cost: 0.25 }],
  error: '429 Rate limit reached',
  scores: { accuracy: { value: 0.4, comment: 'Missed a pod' }, helpful: false, tone: 'curt' },
  trace: [
    { tool: 'list_tables', agent: 'dba', result: ['orders'] },
    { tool: 'delete_pod', approval: { approved: true, by: 'ana' }, result: { success: false } },
    { tool: 'delete_pod', approval: { approved: true, by: 'ana' }, result: { success: true } },
    { tool: 'delete_pod', approval: { approved: false, by: 'ben' } },
    { tool: 'delete_pod', status: 'waiting' },
  ],
};

/** Resolves once they are graded. */
export async function importRecords(server: ServerProcess, records: object[], token = ''): Promise<void> {
  const input = records.map((record) => JSON.stringify(record)).join('\n');
  const { exitCode, stderr } = await runCli(['import', '-', '--url', server.url], {
    input,
    env: { TRACEGRADE_TOKEN: token },
  });
  if (exitCode !== 0) throw new Error(stderr);
}
