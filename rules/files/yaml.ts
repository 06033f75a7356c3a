import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  type YAMLError,
} from 'yaml';
import type * as z from 'zod';
import { exactInteger, isDeeperThan, type Json } from '../../trace/index.js';
import type { Problem } from './problems.js';
import { explainIssue } from './schema-issues.js';

const YAML_LIMITS = { characters: 16 * 2 ** 20, aliases: 1000, depth: 200 } as const;

export type YamlPath = readonly PropertyKey[];

/** A parsed YAML or JSON file that can point at any of its values. Problems gather in `problems`. */
export class YamlFile {
  readonly file: string;
  readonly problems: Problem[] = [];
  /** Undefined when the text could not be parsed; null when the file is empty. */
  readonly data: unknown;
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #document: Document | undefined;

  constructor(file: string, text: string) {
    this.file = file;
    this.#text = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    try {
      if (text.length > YAML_LIMITS.characters) throw new Error('the file is larger than the limit of 16 MB.');
      this.#document = parseDocument(this.#text, {
        lineCounter: this.#lines,
        prettyErrors: false,
        merge: true,
        intAsBigInt: true,
        stringKeys: true,
      });
      const errors = [...this.#document.errors, ...this.#document.warnings.filter(isUnknownTag)];
      for (const error of errors) this.#reportSyntax(error);
      if (errors.length > 0) return;
      const data = this.#document.toJS({ maxAliasCount: YAML_LIMITS.aliases, reviver: exactInteger });
      if (isDeeperThan(data as Json, YAML_LIMITS.depth)) throw new RangeError();
      this.data = data;
    } catch (error) {
      this.problems.push({ file, line: 1, column: 1, message: explainRefusal(error as Error) });
    }
  }

  /** The data at `path`, if it fits the schema. Otherwise each mismatch is added to `problems`. */
  validate<T>(schema: z.ZodType<T>, path: YamlPath = [], rule?: string): T | undefined {
    if (this.data === undefined) return undefined;
    const value = path.reduce<unknown>((owner, key) => Reflect.get(Object(owner), key), this.data);
    const result = schema.safeParse(value ?? (path.length === 0 ? {} : value), { reportInput: true, jitless: true });
    for (const issue of result.error?.issues ?? []) {
      for (const { at, onKey, message } of explainIssue(issue, schema)) {
        this.report([...path, ...at], message, { rule, onKey });
      }
    }
    return result.data;
  }

  report(path: YamlPath, message: string, where: Where = {}): void {
    this.problems.push(this.problemAt(path, message, where));
  }

  problemAt(path: YamlPath, message: string, { rule, offset, onKey }: Where = {}): Problem {
    const node = this.#nodeAt(path, onKey);
    const start = offset !== undefined && isScalar(node) ? this.#sourceOffset(node, offset) : (node?.range?.[0] ?? 0);
    return this.#problem(start, message, rule);
  }

  /** The comment that directly follows an unquoted value: YAML may have cut it off the value. */
  commentAfter(path: YamlPath): string | undefined {
    const node = this.#nodeAt(path);
    if (!isScalar(node) || node.type !== 'PLAIN' || !node.range) return undefined;
    return /^[ \t]+(#.*)/.exec(this.#text.slice(node.range[1], node.range[1] + 200))?.[1];
  }

  #problem(offset: number, message: string, rule?: string): Problem {
    const { line, col } = this.#lines.linePos(offset);
    return { file: this.file, line: Math.max(line, 1), column: col, ...(rule !== undefined && { rule }), message };
  }

  /** The node at `path`, or the nearest one above it. */
  #nodeAt(path: YamlPath, onKey = false): Node | undefined {
    let node: Node | undefined = this.#document?.contents ?? undefined;
    for (const [depth, key] of path.entries()) {
      if (isAlias(node)) node = node.resolve(this.#document as Document);
      const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
      const next = isSeq(node)
        ? node.items[key as number]
        : onKey && depth === path.length - 1
          ? pair?.key
          : pair?.value;
      if (!isNode(next)) break;
      node = next;
    }
    return node;
  }

  /** Quoting, folding and indentation only add characters, so the value's own can be found in order. */
  #sourceOffset(node: Scalar, offset: number): number {
    const [start, end] = node.range as number[] as [number, number];
    let at = node.type?.startsWith('BLOCK') ? this.#text.indexOf('\n', start) : start + Number(node.type !== 'PLAIN');
    let found = at;
    for (const character of String(node.value)
      .slice(0, offset + 1)
      .replace(/\s/g, '')) {
      const next = this.#text.indexOf(character, at);
      if (next === -1 || next >= end) break;
      found = next;
      at = next + character.length;
    }
    return found;
  }

  #reportSyntax({ code, message, pos }: YAMLError): void {
    const problem = this.#problem(pos[0], `${SYNTAX_MESSAGES[code] ?? message.replace(/\.?$/, '.')}`);
    // One slip sets off several errors on its line, of which the first says most.
    if (this.problems.at(-1)?.line === problem.line) return;
    const line = this.#text.slice(this.#lines.lineStarts[problem.line - 1], this.#lines.lineStarts[problem.line]);
    const needsQuotes = /^[\s-]*\w+:\s+([{[!*&%@`'"]|.*:\s)/.test(line.slice(0, 1000)) && !SYNTAX_MESSAGES[code];
    if (needsQuotes) problem.message += ' Put the whole value in quotes, or on the next line after ">-".';
    this.problems.push(problem);
  }
}

interface Where {
  rule?: string;
  /** Into a text value. */
  offset?: number;
  /** Point at the key, and not at its value. */
  onKey?: boolean;
}

const SYNTAX_MESSAGES: Partial<Record<YAMLError['code'], string>> = {
  DUPLICATE_KEY: 'this key appears twice. Keep one, or start a new item with "-".',
  MULTIPLE_DOCS: 'a file holds one YAML document. Remove the "---", or split the file.',
  NON_STRING_KEY: 'YAML reads this as a map. Put a value that starts with "{{" in quotes.',
  RESOURCE_EXHAUSTION: `values are nested more than ${YAML_LIMITS.depth} deep.`,
  TAB_AS_INDENT: 'YAML is indented with spaces. Replace the tab.',
};

function isUnknownTag({ code }: YAMLError): boolean {
  return code === 'TAG_RESOLVE_FAILED';
}

function explainRefusal(error: Error): string {
  if (error instanceof RangeError)
    return `values are nested more than ${YAML_LIMITS.depth} deep, or contain themselves.`;
  const isBomb = error.message.startsWith('Excessive alias count');
  return isBomb
    ? `aliases repeat a value more than ${YAML_LIMITS.aliases} times. Write it out, or split the file.`
    : error.message;
}
