import { type Command, InvalidArgumentError, Option } from 'commander';
import { TIERS, type Tier } from '../../cases/index.js';
import { type EvalOptions, loadHarness } from '../../harness/index.js';
import { EXIT } from '../exit.js';
import { positiveInteger, rulesOption } from '../options.js';
import { progressBar } from '../output.js';
import { addReportOptions, type ReportOptions, reportRun } from '../run-reports.js';

type Passed =
  'agent' | 'mode' | 'rules' | 'trials' | 'concurrency' | 'baseline' | 'out' | 'resume' | 'strict' | 'model';

interface Options extends ReportOptions, Pick<EvalOptions, Passed> {
  tier?: Tier[];
  case?: string[];
  serial?: boolean;
  timeout?: number;
  maxCalls?: number;
  record?: string[];
  prompt?: string[];
  oracleUrl?: string;
  judgeModel?: string;
  embeddingModel?: string;
}

export function define(command: Command): void {
  command
    .argument('<cases>', 'a case file, or a folder of them')
    .option('--agent <command>', 'a shell command, started once for each trial')
    .option('--trials <n>', 'of each wording of each case (default: 5)', positiveInteger)
    .addOption(rulesOption())
    .option('--tier <list>', `only these tiers: ${TIERS.join(', ')}`, tiers)
    .option('--case <list>', 'only these cases', list)
    .option('--concurrency <n>', 'trials at a time (default: twice the cores, up to 8)', positiveInteger)
    .option('--serial', 'one trial at a time')
    .option('--timeout <seconds>', "of a trial (default: the case's, else 120)", seconds)
    .option('--max-calls <n>', "of a trial (default: the case's, else 100)", positiveInteger)
    .option('--record <tools>', 'let these tools run for real where no fixture matches, and keep the results', list)
    .addOption(
      new Option('--mode <mode>', 'record accepts the run as the baseline; replay grades the baseline again')
        .choices(['live', 'record', 'replay'])
        .default('live'),
    )
    .option('--baseline <file>', "the run that sets the gates' bars (default: baseline.jsonl among the cases)")
    .option('--prompt <files>', "the agent's prompt files, for the fingerprint", list)
    .option('--model <name>', "the agent's model, for the fingerprint")
    .option('--out <file>', 'where to keep the run (default: under .tracegrade/runs)')
    .option('--resume', 'go on with an interrupted run')
    .option('--strict', 'exit 1 unless every trial is a healthy pass')
    .option('--oracle-url <url>', 'an OpenAI-compatible base address; its key comes from TRACEGRADE_ORACLE_KEY')
    .option('--judge-model <name>', "turns on cases' judge")
    .option('--embedding-model <name>', "turns on cases' similar_to");
  addReportOptions(command).action((path, options) => run(path, options).finally(exitOnceWritten));
}

async function run(path: string, options: Options): Promise<void> {
  const { oracleUrl: url, judgeModel, embeddingModel } = options;
  if (!url && (judgeModel || embeddingModel)) throw new Error('An oracle needs its endpoint: give --oracle-url.');
  const { evaluate, summarize } = await loadHarness();
  // Agents have process groups of their own, which a terminal's Ctrl-C does not reach.
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => interrupt.abort());
  // An environment's module runs in this process. Its stray error breaks the run, and its timers must not hold it open.
  process.once('uncaughtException', (error) => {
    console.error(error);
    process.exit(EXIT.broken);
  });
  const bar = progressBar('Trials');
  const { run, file } = await evaluate({
    ...options,
    path,
    tiers: options.tier,
    only: options.case,
    concurrency: options.serial ? 1 : options.concurrency,
    limits: { seconds: options.timeout, calls: options.maxCalls },
    record: options.record ?? [],
    promptFiles: options.prompt,
    oracles: url ? { url, judgeModel, embeddingModel, key: process.env.TRACEGRADE_ORACLE_KEY } : undefined,
    signal: interrupt.signal,
    onProgress: bar.update,
  }).finally(bar.stop);
  await reportRun(summarize(run), file, options);
}

function exitOnceWritten(): void {
  process.stdout.write('', () => setTimeout(process.exit, 500).unref());
}

function list(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())];
}

function tiers(text: string, earlier?: string[]): string[] {
  const names = list(text, earlier);
  if (names.every((name) => TIERS.includes(name as Tier))) return names;
  throw new InvalidArgumentError(`Give one or more of ${TIERS.join(', ')}.`);
}

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 86_400) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds, up to 86400.');
}
