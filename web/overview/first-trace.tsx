import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { readToken } from '../api/token.js';
import { tracesLink } from '../app/links.js';
import { CopyButton } from '../ui/copy-button.js';
import { PageHead, Panel } from '../ui/panel.js';

export function FirstTrace({ hasUngraded }: { hasUngraded: boolean }): ReactNode {
  const url = document.baseURI.replace(/\/$/, '');
  const hasTokens = readToken() !== null;
  const exporter = [
    `export OTEL_EXPORTER_OTLP_ENDPOINT=${url}`,
    'export OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf',
    ...(hasTokens ? ['export OTEL_EXPORTER_OTLP_HEADERS="authorization=Bearer%20$TRACEGRADE_SEND_TOKEN"'] : []),
  ];
  const importer = `${hasTokens ? 'TRACEGRADE_TOKEN=$TRACEGRADE_ADMIN_TOKEN ' : ''}tracegrade import runs.jsonl --url ${url}`;
  return (
    <div className="page first-trace">
      <PageHead title="Send your first trace" lead="This page fills in by itself as soon as one is graded." />
      {hasUngraded && (
        <p className="note" data-tone="inconclusive">
          <span>
            Spans are arriving, but none is a model, tool or agent span.{' '}
            <Link to={tracesLink({ status: 'ungraded' })}>See what arrived</Link>
          </span>
        </p>
      )}
      <Way title="From an agent with OpenTelemetry" code={exporter.join('\n')}>
        Point its exporter here. The agent's code needs no change.
      </Way>
      <Way title="From an agent without it" code={SDK_EXAMPLE}>
        Install <code>@tracegrade/sdk</code>, set the same variables, and wrap the agent and its tools.
      </Way>
      <Way title="From files" code={importer}>
        OTLP, Jaeger and Tempo exports, and OpenAI or Anthropic transcripts.
      </Way>
      <p className="muted">
        To look around first, run <code>tracegrade demo</code> in place of <code>tracegrade serve</code>.
      </p>
    </div>
  );
}

const SDK_EXAMPLE = `import { agent, start, tool } from '@tracegrade/sdk';

start({ service: 'support' });
const findOrder = tool('find_order', async ({ id }) => ({ id, total: 59.9 }));
const support = agent('support', async (request) => {
  const order = await findOrder({ id: 'A-1001' });
  return \`Your order came to \${order.total}.\`;
});
await support('What did I pay for order A-1001?');`;

function Way({ title, code, children }: { title: string; code: string; children: ReactNode }): ReactNode {
  return (
    <Panel title={title} aside={<CopyButton text={code} what="the code" />}>
      <div className="stack">
        <p className="muted">{children}</p>
        <pre className="code">{code}</pre>
      </div>
    </Panel>
  );
}
