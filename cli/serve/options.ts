import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseAge } from '../../grader-service/index.js';
import type { Shard, StoreLocation } from '../../store/index.js';
import { positiveInteger, rulesOption } from '../options.js';
import { type AlertFlags, addAlertOptions } from './alerts.js';

export interface StoreOptions {
  data?: string;
  clickhouse?: string;
  cluster?: string;
}

export interface ServeOptions extends StoreOptions, AlertFlags {
  rules?: string[];
  host: string;
  port: number;
  grpcPort?: number | 'off';
  role?: 'collector' | 'grader';
  shard: Shard;
  idle: number;
  grading: boolean;
  publicUrl?: string;
  mask: 'secrets' | 'personal' | 'none';
  /** Milliseconds. */
  retain?: number;
  shrinkAfter?: number;
  logLevel: string;
}

export const DEFAULT_PORT = 4318;
const DEFAULT_DATA = '.tracegrade/data';

export function locationOf({ data, clickhouse, cluster }: StoreOptions): StoreLocation {
  if (cluster && !clickhouse) throw new Error('--cluster needs --clickhouse URL.');
  return clickhouse ? { url: clickhouse, cluster } : { data: data ?? DEFAULT_DATA };
}

export function addServeOptions(command: Command): Command {
  command
    .addOption(
      new Option('--data <dir>', `folder of the embedded database (default: ${DEFAULT_DATA})`).conflicts('clickhouse'),
    )
    .addOption(new Option('--clickhouse <url>', 'use a ClickHouse server instead').env('TRACEGRADE_CLICKHOUSE'))
    .option('--cluster <name>', 'create replicated, sharded tables on this ClickHouse cluster')
    .addOption(rulesOption())
    .option('--host <host>', 'address to listen on; any but loopback needs tokens', '127.0.0.1')
    .option('--port <port>', 'OTLP/HTTP, the API and the page', port, DEFAULT_PORT)
    .option('--grpc-port <port>', 'OTLP/gRPC, or "off" (default: 4317)', (text) => (text === 'off' ? text : port(text)))
    .addOption(new Option('--role <role>', 'run one half only; needs --clickhouse').choices(['collector', 'grader']))
    .addOption(
      new Option('--shard <index/count>', "this grader's share of the conversations")
        .argParser(shard)
        .default({ index: 0, count: 1 }, '0/1'),
    )
    .option('--no-grading', 'only store; a later start grades what is pending')
    .option('--idle <seconds>', 'a trace is quiet after this long with nothing new', positiveInteger, 15)
    .option('--retain <age>', 'delete older traces, except the flagged and the reviewed (default: keep all)', age)
    .option('--shrink-after <age>', 'drop the bulky results of passed traces after this long (default: never)', age)
    .option('--public-url <url>', 'where people reach the page, for links and behind a proxy', webAddress)
    .addOption(
      new Option('--mask <what>', 'what to mask before storing; personal includes secrets')
        .choices(['secrets', 'personal', 'none'])
        .default('secrets'),
    )
    .addOption(
      new Option('--log-level <level>', 'of the JSON log on standard error')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    );
  return addAlertOptions(command, age);
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(text);
}

function shard(text: string): Shard {
  const [index, count] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index === undefined || count === undefined || index >= count) {
    throw new InvalidArgumentError('Three graders are 0/3, 1/3 and 2/3.');
  }
  return { index, count };
}

function age(text: string): number {
  const ms = parseAge(text);
  if (!ms) throw new InvalidArgumentError('Give an age such as 90m, 12h or 30d.');
  return ms;
}

function webAddress(text: string): string {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) throw new InvalidArgumentError('Give an http(s) address.');
  return text.replace(/\/+$/, '');
}
