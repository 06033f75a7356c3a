import { parseJson } from '../json.js';
import type { Json } from '../types.js';
import { LIMITS, OtlpError, overLimit } from './limits.js';

const [QUOTE, COMMA, OPEN_LIST, BACKSLASH, OPEN_OBJECT] = [0x22, 0x2c, 0x5b, 0x5c, 0x7b];

export class JsonSyntaxError extends OtlpError {
  /** @param position In characters, where the engine gives one. */
  constructor(readonly position?: number) {
    super(position === undefined ? 'Not valid JSON.' : `Not valid JSON at character ${position + 1}.`);
  }
}

export function parseJsonBody(body: Buffer): Json {
  if (body.length > LIMITS.fields && countFields(body) > LIMITS.fields) {
    throw overLimit('The number of fields', LIMITS.fields);
  }
  try {
    // To `trimStart`, a byte order mark is white space.
    return parseJson(body.toString().trimStart());
  } catch (error) {
    // The engine's own message quotes the text around the fault.
    const position = / in JSON at position (\d+)/.exec((error as Error).message)?.[1];
    throw new JsonSyntaxError(position === undefined ? undefined : Number(position));
  }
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
