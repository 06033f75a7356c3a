import type { Json } from '../../trace/index.js';
import { endOfString, parseJson } from '../../trace/index.js';
import { LIMITS, OtlpError, overLimit } from './limits.js';

const [QUOTE, COMMA, OPEN_LIST, BACKSLASH, OPEN_OBJECT] = [0x22, 0x2c, 0x5b, 0x5c, 0x7b];

const TOKEN = /"|,\s*[}\]]|\d[\d.eE+-]*|\w+|[^\s{}[\],:-]/g;
const SOUND_TOKEN = /^(\d.*|true|false|null)$/;
const CAUSES: [token: RegExp, cause: string][] = [
  [/^(NaN|Infinity)$/, 'NaN and Infinity must be written as null'],
  [/^,/, 'a comma comes before a closing bracket'],
  [/^[/#]$/, 'comments are not allowed'],
  [/^'$/, 'strings need double quotes'],
];

export class JsonSyntaxError extends OtlpError {
  /** @param position In characters, where it is known. */
  constructor(
    readonly position?: number,
    readonly detail = '',
  ) {
    super(`Not valid JSON${position === undefined ? '' : ` at character ${position + 1}`}${detail}.`);
  }
}

export function parseJsonBody(body: Buffer): Json {
  if (body.length > LIMITS.fields && countFields(body) > LIMITS.fields) {
    throw overLimit('The number of fields', LIMITS.fields);
  }
  // To `trimStart`, a byte order mark is white space.
  const text = body.toString().trimStart();
  try {
    return parseJson(text);
  } catch (error) {
    throw locate(text, (error as Error).message);
  }
}

/** The engine's own message quotes the text around the fault, and often does not say where that is. */
function locate(text: string, message: string): JsonSyntaxError {
  const stated = / JSON at position (\d+)/.exec(message)?.[1];
  const position = stated === undefined ? undefined : Number(stated);
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match && match.index <= (position ?? text.length); match = TOKEN.exec(text)) {
    const [token] = match;
    if (token === '"') TOKEN.lastIndex = endOfString(text, match.index) + 1;
    else if (!SOUND_TOKEN.test(token)) {
      const cause = CAUSES.find(([pattern]) => pattern.test(token))?.[1];
      return new JsonSyntaxError(match.index, cause && `: ${cause}`);
    }
  }
  return new JsonSyntaxError(position);
}

function countFields(body: Buffer): number {
  let fields = 0;
  for (let at = 0; at < body.length; at++) {
    const byte = body[at];
    if (byte === QUOTE) {
      for (at++; at < body.length && body[at] !== QUOTE; at++) if (body[at] === BACKSLASH) at++;
    } else if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_OBJECT) fields++;
  }
  return fields;
}
