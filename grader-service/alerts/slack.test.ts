import { expect, it } from 'vitest';
import type { Alert } from './alert.js';
import { slackMessage } from './slack.js';

const MARKUP = '<!channel> <https://elsewhere.example|click> *bold* &amp;';
const url = 'https://grades.example/traces';

function texts(alert: Alert): { type: string; text: string }[] {
  const { blocks } = slackMessage(alert) as { blocks: { text?: never; elements?: never[] }[] };
  return blocks.flatMap((block) => block.text ?? block.elements ?? []);
}

it("keeps users' text out of Slack's markup, and within its limits", () => {
  const findings = [{ rule: 'no-refund', message: MARKUP.repeat(100) }];
  const traces = [{ traceId: '><!here', url: `${url}/a`, agent: MARKUP, rules: ['no-refund'], findings }];
  const data = { total: 2, rules: [{ rule: 'no-refund', traces: 2 }], traces, url };
  const [headline, link, details] = texts({ type: 'alert.findings', timestamp: '', data });
  expect(headline).toMatchObject({ type: 'plain_text', text: '2 traces failed: no-refund (2)' });
  expect(link).toMatchObject({ type: 'mrkdwn', text: `<${url}/a|&gt;&lt;!here>` });
  expect(details?.type).toBe('plain_text');
  expect(details?.text).toMatch(/^&lt;!channel&gt; [^<>]*$/);
  expect(details?.text).toHaveLength(3000);
});

it('gives a rate with its counts', () => {
  const data = { failed: 7, total: 21, rate: 1 / 3, threshold: 0.2, windowSeconds: 300, traces: [], url };
  expect(texts({ type: 'alert.failure_rate', timestamp: '', data })[0]?.text).toBe(
    '33.3% of traces failed in 5 min (7 of 21; the threshold is 20%)',
  );
});
