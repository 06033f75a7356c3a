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
  conversation?: string;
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
  ['conversation', '--conversation <id>', 'of this conversation'],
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
