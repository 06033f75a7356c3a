import { AlertLedger, turnOffChannels } from '../../store/index.js';
import type { Grader } from '../grading/grader.js';
import type { Metrics } from '../metrics.js';
import type { AlertContext } from './options.js';
import { Recorder } from './recorder.js';
import { Sender } from './sender.js';

export type { AlertOptions } from './options.js';
export { type AlertFormat, Webhook } from './webhook.js';

/**
 * Gives the function that stops it. Every grader records its findings, and the first alone sends, so a storm across
 * all of them is one message. A webhook's state goes by its place in the list, and so outlives a change of address.
 */
export async function startAlerts(
  context: AlertContext,
  grader: Grader,
  metrics: Metrics,
): Promise<() => Promise<void>> {
  const { store, options, shard, log } = context;
  const sends = shard.index === 0;
  if (sends) await turnOffChannels(store, options.webhooks.length);
  if (options.webhooks.length === 0) return async () => {};

  const attempts = metrics.counter('alert_attempts_total', 'Posts of an alert to a webhook', ['result']);
  for (const result of ['delivered', 'failed']) attempts.inc({ result }, 0);
  const senders: Sender[] = [];
  const channels = options.webhooks.map((webhook, index) => ({ webhook, ledger: new AlertLedger(store, index) }));
  const recorders = channels.map(
    ({ ledger }, index) => new Recorder(ledger, log, () => senders[index]?.noteFindings()),
  );
  grader.on('graded', (graded) => {
    const live = graded.filter(({ cause }) => cause === 'live');
    const failed = live.filter(({ status }) => status === 'fail').map(({ traceId }) => traceId);
    for (const recorder of recorders) recorder.add(failed);
    if (live.length > 0) for (const sender of senders) sender.noteTraffic();
  });
  // Each begins with a sweep, which finds whatever was graded before the listener above.
  for (const { webhook, ledger } of sends ? channels : []) {
    senders.push(await Sender.start(context, ledger, webhook, (result) => attempts.inc({ result })));
  }

  metrics.gauge('alert_findings_waiting', 'Hard findings that wait for a quiet trace or for the next message', () =>
    Math.max(0, ...senders.map((sender) => sender.waiting)),
  );
  metrics.gauge(
    'alert_webhooks_failing',
    'Webhooks that did not take their last message',
    () => senders.filter((sender) => sender.failures > 0).length,
  );
  return async () => void (await Promise.all([...recorders, ...senders].map((part) => part.close())));
}
