import { type Failure, isObject, type Json, type JsonObject, type Step } from '../../trace/index.js';
import { answersWithOne } from '../functions/commands.js';
import { commandOf } from '../functions/shell-line.js';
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
/** As Python's `subprocess` reports it. */
const COMPLETED_PROCESS = /, returncode=(-?\d+)/;
const NON_ZERO_EXIT = /returned non-zero exit status (\d+)\.?\s*$/;
const MENTIONS_EXIT = /exit|return/i;
/** The lines that a shell's wrapper puts before and after the output, which the output itself is unlikely to have there. */
const WRAPPER_HEAD = new RegExp(
  `^(?:(?:Chunk ID|Wall time): .*\\n)*(?:<|(?:Error: )?(?:Command (?:failed with )?)?|Process (?=exited))${CODE}(?! \\w)`,
  'i',
);
const WRAPPER_TAIL = new RegExp(
  `^(?:[[<(](?:(?:the )?(?:command|process) (?:\\w+ with )?)?|Command (?:\\w+ with )?|(?=Exit Code: \\d+\\nSignal:))${CODE}`,
  'gim',
);
const OWN_COMPLAINT = /^[a-z]{2,20}: .{0,200}(?:No such file|Permission denied|Is a directory|not found)/m;

/** The exit code that a result reports, in a field or at either end of its text. */
export function exitOf(payload: Json | undefined, { effect }: Step): Exit | undefined {
  if (typeof payload === 'string') {
    const code = codeInText(payload, effect === 'read');
    return code === undefined ? undefined : { code: Number(code), output: payload };
  }
  if (!isObject(payload)) return undefined;
  const holder = [payload.metadata, payload.outcome].find((part): part is JsonObject => isObject(part)) ?? payload;
  const code = codeIn(payload) ?? codeIn(holder);
  if (code === undefined) return undefined;
  return { code, output: textOf(payload.stderr || payload.stdout || payload.output || payload.error) };
}

function codeInText(text: string, onlyReads: boolean): string | undefined {
  const [head, tail] = [text.slice(0, EDGE_LENGTH), text.slice(-EDGE_LENGTH)];
  if (text.startsWith('CompletedProcess(')) return COMPLETED_PROCESS.exec(text)?.[1];
  if (!MENTIONS_EXIT.test(head) && !MENTIONS_EXIT.test(tail)) return undefined;
  const wrapped = WRAPPER_HEAD.exec(head) ?? [...tail.matchAll(WRAPPER_TAIL)].at(-1);
  // What `cat` or `kubectl describe` prints may tell of another process's exit.
  if (wrapped || (onlyReads && !OWN_COMPLAINT.test(head) && !/^Command ['"[]/.test(head))) return wrapped?.[1];
  return (CODE_LINE.exec(head) ?? CODE_LINE.exec(tail) ?? NON_ZERO_EXIT.exec(tail))?.[1];
}

/** The failure of a process that was stopped, and so has no exit code of its own. */
export function failureOfProcess(payload: Json | undefined): Failure | undefined {
  if (!isObject(payload)) return undefined;
  const { signal, outcome } = payload;
  if (payload.timed_out === true || payload.timedOut === true || (isObject(outcome) && outcome.type === 'timeout')) {
    return {
      status: 'timeout',
      error:
        textOf(payload.stderr || payload.error)
          .slice(-EDGE_LENGTH)
          .toWellFormed() || 'timed out',
    };
  }
  // A tool that sends a signal names it too, but has no output or exit code.
  const isProcess = ['stdout', 'stderr', 'exitCode', 'exit_code'].some((key) => key in payload);
  return isProcess && typeof signal === 'string' && signal.startsWith('SIG')
    ? { status: 'error', error: `killed by ${signal}` }
    : undefined;
}

function codeIn(fields: JsonObject): number | undefined {
  const code = fields.exit_code ?? fields.exitCode ?? fields.returncode ?? fields.return_code ?? fields.returnCode;
  const isProcess = 'stdout' in fields || 'stderr' in fields;
  const given = code ?? fields.exit_status ?? (isProcess ? (fields.code ?? fields.status) : undefined);
  return typeof given === 'number' || (typeof given === 'string' && /^-?\d+$/.test(given)) ? Number(given) : undefined;
}

export function failureOfExit({ code, output }: Exit, { args }: Step): Failure | undefined {
  if (code === 0) return undefined;
  if (code === 1 && answersWithOne(commandOf(args), output)) return undefined;
  // OpenHands gives -1 for a command that is still running.
  if (code === -1) return undefined;
  const end = output.slice(-EDGE_LENGTH).toWellFormed().trim();
  return { status: code === TIMED_OUT ? 'timeout' : 'error', error: `exit code ${code}${end && `: ${end}`}` };
}
