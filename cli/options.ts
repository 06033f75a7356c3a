import { type Command, InvalidArgumentError, Option } from 'commander';

/** Which stored traces a command reads, as the API's query parameters. */
export interface Filter {
  ids?: string[];
  since?: string;
  until?: string;
  status?: string;
  agent?: string;
  version?: string;
  rule?: string;
  category?: string;
  tool?: string;
  toolStatus?: string;
  subAgent?: string;
  conversation?: string;
  environment?: string;
  user?: string;
  model?: string;
  minCost?: string;
  score?: string;
  text?: string;
}

const FILTERS: [key: keyof Filter, flags: string, description: string][] = [
  ['since', '--since <time>', 'received at or after: an age (30m, 12h, 7d) or a date (2027-01-31, UTC by default)'],
  ['until', '--until <time>', 'received before, in the same forms'],
  ['status', '--status <list>', 'fail, suspect, inconclusive, pass, flagged or ungraded, separated by commas'],
  ['agent', '--agent <name>', 'from this agent'],
  ['version', '--agent-version <version>', 'from this version of the agent'],
  ['rule', '--rule <id>', 'with a finding of this rule'],
  ['category', '--category <name>', 'with this primary category'],
  ['tool', '--tool <name>', 'that called this tool'],
  ['toolStatus', '--tool-status <list>', 'with a call that is ok, error, timeout, unknown, waiting or denied'],
  ['subAgent', '--sub-agent <name>', 'in which this sub-agent acted; with --tool or --tool-status, made that call'],
  ['conversation', '--conversation <id>', 'of this conversation'],
  ['environment', '--environment <name>', 'from this environment'],
  ['user', '--user <id>', 'of this user'],
  ['model', '--model <name>', 'that called this model'],
  ['minCost', '--min-cost <dollars>', 'that cost this much or more'],
  ['score', '--score <test>', 'with this score: helpful, helpful=false, thumbs!=up or "accuracy<0.5"'],
  ['text', '--text <words>', 'whose messages, arguments or results contain this'],
];

export function addFilterOptions(command: Command): Command {
  for (const [, flags, description] of FILTERS) command.option(flags, description);
  return command;
}

/** The filter among a command's parsed options; it has no keys when none was given. */
export function filterOf(options: object): Filter {
  const given = options as Record<string, string | undefined>;
  const entries = FILTERS.map(([key, flags]) => [key, given[new Option(flags).attributeName()]]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function rulesOption(description = 'a rule file or folder; may repeat (default: builtin:default)'): Option {
  return new Option('--rules <path>', description).argParser((path: string, paths: string[] | undefined) => [
    ...(paths ?? []),
    path,
  ]);
}

export function jsonOption(): Option {
  return new Option('--json', 'print JSON; lists as JSON Lines');
}

export function urlOption(): Option {
  return new Option('--url <url>', 'the running server').env('TRACEGRADE_URL').default('http://127.0.0.1:4318');
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number of 1 or more.');
  return Number(text);
}
