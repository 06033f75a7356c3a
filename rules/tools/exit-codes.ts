import { type Failure, isObject, type Json, type JsonObject, type Step } from '../../trace/index.js';
import { answersWithOne, commandOf } from '../functions/commands.js';
import { textOf } from '../functions/values.js';

export interface Exit {
  code: number;
  output: string;
}

/** What `timeout` exits with. */
const TIMED_OUT = 124;
const EDGE_LENGTH = 300;
const CODE = String.raw`(?:exit(?:ed)?(?: with)?(?: exit)?[ _]?(?:code|status)|return[ _]?code)["':=> ]{1,3}(-?\d{1,3})\b`;
/** On a line of its own, in the words that shells and their wrappers put around it. */
const CODE_LINE = new RegExp(
  `^[[<( ]{0,2}(?:error: )?(?:(?:the )?(?:command|process) (?:(?:completed|finished|failed) with )?)?${CODE}`,
  'im',
);

/** The exit code that a result reports, in a field or at either end of its text. */
export function exitOf(payload: Json | undefined, { effect, args }: Step): Exit | undefined {
  if (typeof payload === 'string') {
    // A log or a file may tell of another process's exit.
    if (effect === 'read' && commandOf(args) === undefined) return undefined;
    const [, code] = CODE_LINE.exec(payload.slice(0, EDGE_LENGTH)) ?? CODE_LINE.exec(payload.slice(-EDGE_LENGTH)) ?? [];
    return code === undefined ? undefined : { code: Number(code), output: payload };
  }
  if (!isObject(payload)) return undefined;
  const holder = [payload.metadata, payload.outcome].find((part): part is JsonObject => isObject(part)) ?? payload;
  const code = codeIn(payload) ?? codeIn(holder);
  if (code === undefined || (effect === 'read' && commandOf(args) === undefined)) return undefined;
  return { code, output: textOf(payload.stderr || payload.stdout || payload.output || payload.error) };
}

function codeIn(fields: JsonObject): number | undefined {
  const code = fields.exit_code ?? fields.exitCode ?? fields.returncode ?? fields.return_code ?? fields.returnCode;
  const isProcess = 'stdout' in fields || 'stderr' in fields;
  const given = code ?? fields.exit_status ?? (isProcess ? (fields.code ?? fields.status) : undefined);
  return typeof given === 'number' || (typeof given === 'string' && /^-?\d+$/.test(given)) ? Number(given) : undefined;
}

export function failureOfExit({ code, output }: Exit, { args }: Step): Failure | undefined {
  if (code === 0) return undefined;
  if (code === 1 && answersWithOne(commandOf(args))) return undefined;
  // OpenHands gives -1 for a command that is still running.
  if (code === -1) return undefined;
  const end = output.slice(-EDGE_LENGTH).toWellFormed().trim();
  return { status: code === TIMED_OUT ? 'timeout' : 'error', error: `exit code ${code}${end && `: ${end}`}` };
}
