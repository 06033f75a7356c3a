import type { Secret } from './secret.js';

/** A terminal's control sequence, as it is or as a program prints it. Text in JSON has any number of backslashes. */
const COLOUR = '(?:\\x1b|\\\\{1,16}(?:u001[bB]|x1[bB]|033|e))(?:\\[[\\d;?]{0,24}[A-Za-z]|\\(B)';
/** ASCII only: what marks a secret is written in it. `%253D` is "=", encoded twice. */
const ESCAPE = new RegExp(
  `${COLOUR}|(?:%(?:25){0,2}|\\\\{1,16}(?:u00|x))([0-7][\\dA-Fa-f])|&(quot|apos|amp|lt|gt|#0?3[49]|#x2[27]);`,
  'g',
);
/** How the escapes start that can stand between a secret and what marks it. */
export const ESCAPE_STARTS = [
  ...'%0A %20 %22 %25 %26 %27 %2C %2F %3A %3D %3E %40 %5D u00 \\03 \\e[ &qu &ap &am &gt &#3 &#0 &#x'.split(' '),
  ...[...'0123'].map((digit) => `\\x${digit}`),
  ...[...'0123456789mK?'].map((first) => `\x1b[${first}`),
];
const ENTITIES: Record<string, string> = {
  quot: '"',
  amp: '&',
  lt: '<',
  gt: '>',
  '#34': '"',
  '#034': '"',
  '#x22': '"',
};

function decode(_escape: string, hex?: string, entity?: string): string {
  if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
  return entity ? (ENTITIES[entity] ?? "'") : '';
}

/** The text as it is meant to be read: without colour codes, and with URL, XML and string escapes undone. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, decode);
}

/** What `find` finds in the unescaped text, at its places in the text as it is spelled. */
export function secretsBehindEscapes(text: string, find: (plain: string) => Secret[]): Secret[] {
  const plain = unescaped(text);
  const secrets = plain.length === text.length ? [] : find(plain);
  if (secrets.length === 0) return [];
  // Where each character of the plain text starts and ends in the spelled one.
  const [starts, ends] = [new Uint32Array(plain.length), new Uint32Array(plain.length)];
  let [spelledAt, plainAt] = [0, 0];
  const advance = (width: number): void => {
    starts[plainAt] = spelledAt;
    ends[plainAt++] = spelledAt + width;
    spelledAt += width;
  };
  for (const { 0: spelled, 1: hex, 2: entity, index } of text.matchAll(ESCAPE)) {
    while (spelledAt < index) advance(1);
    if (hex || entity) advance(spelled.length);
    else spelledAt += spelled.length;
  }
  while (spelledAt < text.length) advance(1);
  return secrets.map((secret) => ({
    ...secret,
    start: starts[secret.start] as number,
    end: ends[secret.end - 1] as number,
    decoded: plain.slice(secret.start, secret.end),
    quote: undefined,
  }));
}
