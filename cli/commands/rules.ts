import type { Command } from 'commander';
import { ruleFileJsonSchema } from '../../rules/index.js';
import { printLine } from '../output.js';
import { defineBacktest } from '../rules/backtest.js';
import { defineCheck } from '../rules/check.js';
import { defineNew } from '../rules/new.js';
import { defineTest } from '../rules/test.js';

export function define(command: Command): void {
  defineCheck(
    command.command('check').description('find mistakes in rule files; given traces, names that never occur'),
  );
  defineTest(command.command('test').description('run each rule on its own examples'));
  defineNew(command.command('new').description('start a rule, with a failure as its first test'));
  defineBacktest(command.command('backtest').description('see what rules would have flagged; writes nothing'));
  command
    .command('schema')
    .description('print the JSON Schema of a rule file, for editors')
    .action(() => printLine(JSON.stringify(ruleFileJsonSchema(), null, 2)));
}
