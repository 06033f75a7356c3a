import { type Command, InvalidArgumentError, Option } from 'commander';
import { type AlertFormat, type AlertOptions, Webhook } from '../../grader-service/index.js';
import { positiveInteger } from '../options.js';

export interface AlertFlags {
  alertUrl?: string[];
  alertFormat?: AlertFormat;
  alertFindings?: boolean;
  alertRate?: number;
  /** Milliseconds. */
  alertWindow?: number;
  alertInterval?: number;
  alertMinTraces?: number;
  alertContent?: boolean;
}

/** `age` reads a length of time, to milliseconds. */
export function addAlertOptions(command: Command, age: (text: string) => number): Command {
  // The addresses are checked later, since commander's errors repeat the value, and Slack's is a secret.
  const addresses = (text: string, earlier: string[] = []): string[] => [...earlier, ...(text.match(/\S+/g) ?? [])];
  return command
    .addOption(
      new Option('--alert-url <url>', 'post alerts to this webhook; may repeat')
        .env('TRACEGRADE_ALERT_URL')
        .argParser(addresses),
    )
    .addOption(
      new Option('--alert-format <format>', "default: slack for Slack's addresses, else json").choices([
        'json',
        'slack',
      ]),
    )
    .option('--alert-interval <age>', 'least time between two messages about findings (default: 30s)', age)
    .option('--alert-rate <share>', 'also alert when this share of traces fails, such as 20% or 0.2', share)
    .option('--alert-window <age>', 'the time over which that share is taken (default: 5m)', age)
    .option('--alert-min-traces <n>', 'fewer traces in the window never alert (default: 20)', positiveInteger)
    .option('--no-alert-findings', 'alert on the failure rate alone')
    .option('--alert-content', "include the findings' messages, which can quote the trace");
}

export function alertOptionsOf(flags: AlertFlags, env: NodeJS.ProcessEnv): AlertOptions {
  const { alertUrl = [], alertFormat, alertRate: threshold, alertFindings = true } = flags;
  const { alertWindow: windowMs = 300_000, alertMinTraces: minTraces = 20 } = flags;
  if (threshold === undefined && (flags.alertWindow || flags.alertMinTraces || !alertFindings)) {
    throw new Error('--alert-window, --alert-min-traces and --no-alert-findings need --alert-rate.');
  }
  if (alertUrl.length === 0 && (threshold || alertFormat || flags.alertInterval || flags.alertContent)) {
    throw new Error('Alerts need a webhook: give --alert-url, or set TRACEGRADE_ALERT_URL.');
  }
  const secret = env.TRACEGRADE_ALERT_SECRET?.trim();
  return {
    webhooks: [...new Set(alertUrl)].map((address) => new Webhook(address, alertFormat, secret)),
    findings: alertFindings,
    rate: threshold === undefined ? undefined : { threshold, windowMs, minTraces },
    intervalMs: flags.alertInterval ?? 30_000,
    content: flags.alertContent ?? false,
  };
}

function share(text: string): number {
  const value = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (!(value > 0 && value <= 1)) throw new InvalidArgumentError('Give a share above 0, such as 20% or 0.2.');
  return value;
}
