import { text as readAll } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { stringify } from 'csv-stringify/sync';
import type { QueryResult } from '../../store/index.js';
import type { Json } from '../../trace/index.js';
import { Client } from '../client.js';
import { jsonOption, urlOption } from '../options.js';
import { count, plain, printJson, printLine, table } from '../output.js';

interface Options {
  url: string;
  json?: boolean;
  csv?: boolean;
}

const CELL_LENGTH = 120;

export function define(command: Command): void {
  command
    .argument('<sql>', 'one SELECT on spans, traces, steps, findings and reviews; - reads it from standard input')
    .addOption(urlOption())
    .addOption(jsonOption())
    .addOption(new Option('--csv', 'print CSV that is safe to open in a spreadsheet').conflicts('json'))
    .action(query);
}

async function query(given: string, options: Options): Promise<void> {
  const sql = given === '-' ? await readAll(process.stdin) : given;
  const result = await new Client(options.url).post<QueryResult>('/api/query', { sql });
  if (options.json) printObjects(result);
  else if (options.csv) process.stdout.write(csvOf(result));
  else printTable(result);
}

function printObjects({ columns, rows }: QueryResult): void {
  for (const row of rows) printJson(Object.fromEntries(columns.map((name, index) => [name, row[index]])));
}

function csvOf({ columns, types, rows }: QueryResult): string {
  // A huge negative integer comes as a string, and would be escaped like a formula.
  const cellOf = (value: Json, column: number): Json | bigint =>
    typeof value === 'string' && /\bInt\d+\)*$/.test(types[column] ?? '') ? BigInt(value) : value;
  return stringify([columns, ...rows.map((row) => row.map(cellOf))], {
    escape_formulas: true,
    cast: { boolean: String },
    // A spreadsheet that splits on semicolons or tabs would otherwise start a new cell inside a value.
    quoted_match: /[;\t\r]/,
  });
}

function printTable({ columns, rows }: QueryResult): void {
  const cellOf = (value: Json): string | number =>
    typeof value === 'number' ? value : plain(textOf(value), CELL_LENGTH);
  const head = columns.map((name) => plain(name, CELL_LENGTH));
  const cells = rows.map((row) => row.map(cellOf));
  printLine(`${table(head, cells)}\n\n${count(rows.length, 'row')}`);
}

function textOf(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
