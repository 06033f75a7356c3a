import type { Alert, AlertedTrace } from './alert.js';

// Slack refuses a message that has a longer section.
const SECTION_LENGTH = 3000;

/** The body for an incoming webhook. Users' text goes only where Slack reads no markup, mention or link. */
export function slackMessage(alert: Alert): object {
  const { traces, url } = alert.data;
  const headline = headlineOf(alert);
  return {
    text: escapeText(headline),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [plain(headline), ...traces.flatMap(blocksOf), link(url, 'All failed traces')],
  };
}

function headlineOf({ type, data }: Alert): string {
  if (type === 'alert.findings') {
    const rules = data.rules.map(({ rule, traces }) => (data.total > 1 ? `${rule} (${traces})` : rule));
    return `${data.total.toLocaleString('en')} ${data.total === 1 ? 'trace' : 'traces'} failed: ${rules.join(', ')}`;
  }
  const percent = new Intl.NumberFormat('en', { style: 'percent', maximumFractionDigits: 1 });
  const window = data.windowSeconds % 60 === 0 ? `${data.windowSeconds / 60} min` : `${data.windowSeconds} s`;
  return (
    `${percent.format(data.rate)} of traces failed in ${window} (${data.failed} of ${data.total}; ` +
    `the threshold is ${percent.format(data.threshold)})`
  );
}

function blocksOf({ traceId, url, agent, rules, findings = [] }: AlertedTrace): object[] {
  const lines = [[agent, rules.join(', ')].filter(Boolean).join(': '), ...findings.map(({ message }) => message)];
  const details = lines.join('\n').trim();
  return [link(url, traceId), ...(details ? [{ type: 'context', elements: [plain(details).text] }] : [])];
}

function plain(text: string): { type: string; text: object } {
  const escaped = escapeText(text).slice(0, SECTION_LENGTH).toWellFormed();
  return { type: 'section', text: { type: 'plain_text', text: escaped, emoji: false } };
}

function link(url: string, label: string): object {
  const text = `<${escapeText(url)}|${escapeText(label.slice(0, 64))}>`;
  return { type: 'section', text: { type: 'mrkdwn', text, verbatim: true } };
}

// Slack decodes these three entities and no others, so an HTML escaper would garble quotes.
function escapeText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
