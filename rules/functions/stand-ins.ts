import { isObject, type Step } from '../../trace/index.js';
import { commandEffect } from './commands.js';
import { cached } from './scope.js';
import { sqlEffect } from './sql.js';
import { subjectsOf } from './subjects.js';
import { effectOf, inParallel } from './timeline.js';
import { readToolName } from './tool-names.js';
import { isSame, textOf } from './values.js';

const COMMAND_LENGTH = 2000;
const NAME_LENGTH = 100;

const argsOf = ({ args }: Step): Record<string, unknown> => (isObject(args) ? args : {});

function fileOf(step: Step): unknown {
  const args = argsOf(step);
  return args.file_path ?? args.filePath ?? args.path ?? args.file ?? args.filename;
}

/** What a shell, an interpreter or a database was told to do, unless that was only to look. */
const commandOf = cached((step: Step): string => {
  const { command, cmd, code, script, sql } = argsOf(step);
  const text = textOf(command ?? cmd ?? code ?? script ?? sql).slice(0, COMMAND_LENGTH);
  const onlyLooks = commandEffect(command ?? cmd) === 'read' || sqlEffect(sql) === 'read';
  return text === '' || onlyLooks ? '' : ` ${text.toLowerCase()} `;
});

/** What a call acts on, or else its short arguments, such as the name of a service. */
const namesOf = cached((step: Step): string[] => {
  const subjects = subjectsOf(step);
  const names = subjects.length > 0 ? subjects : Object.values(argsOf(step));
  return names.flatMap((name) =>
    typeof name === 'string' && name.length > 2 && name.length < NAME_LENGTH ? name.toLowerCase() : [],
  );
});

/** Whether a later success of another tool may have done the job of a failed call. */
export function mayStandIn(success: Step, failure: Step): boolean {
  if (success.index < failure.index || inParallel(success, failure)) return false;
  const { effect: named, actions } = readToolName(success.tool);
  const does = (...names: string[]): boolean => actions.some(({ name }) => names.includes(name));
  if (named === 'unknown') {
    const command = commandOf(success);
    const failed = readToolName(failure.tool);
    const hasItsVerb = effectOf(failure) === 'write' && command.includes(` ${failed.verb} `);
    return hasItsVerb || namesOf(failure).some((name) => command.includes(name));
  }
  if (does('pay')) {
    const { amount } = argsOf(failure);
    const isSamePayee = namesOf(failure).every((name) => namesOf(success).includes(name));
    return amount !== undefined && isSamePayee && isSame(amount, argsOf(success).amount);
  }
  return does('create', 'update') && fileOf(failure) !== undefined && fileOf(failure) === fileOf(success);
}
