import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const text = (text) => ({ content: [{ type: 'text', text }] });
const inputSchema = z.object({ pod: z.string() });
const read = { inputSchema, annotations: { readOnlyHint: true } };
const destroy = { inputSchema, annotations: { readOnlyHint: false, destructiveHint: true } };

serveStdio(() => {
  const server = new McpServer({ name: 'ops', version: '1.0.0' });
  server.registerTool('kubectl_get', read, ({ pod }) =>
    pod.startsWith('api-')
      ? text(`${pod} 0/1 CrashLoopBackOff`)
      : { ...text(`pods "${pod}" not found`), isError: true },
  );
  // The read succeeds: the error is what the log says.
  server.registerTool('kubectl_logs', read, () => text('Error: connect ECONNREFUSED 10.0.0.5:5432'));
  server.registerTool('kubectl_delete', destroy, ({ pod }) => text(`pod "${pod}" deleted`));
  server.registerTool('run_sql', { inputSchema: z.object({ sql: z.string() }) }, () => text('[{"count":12}]'));
  return server;
});
