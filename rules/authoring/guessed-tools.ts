import { stringify } from 'yaml';
import type { Effect, Trace } from '../../trace/index.js';
import { entryOf } from '../functions/scope.js';
import { isToldWhatToDo } from '../tools/argument-effect.js';
import type { Declarations } from '../tools/declarations.js';
import { meaningOf } from '../tools/declare-call.js';

export interface GuessedTool {
  tool: string;
  /** As guessed from its name. */
  effect: Effect;
  calls: number;
}

const MOST_TOOLS = 2000;

/** Counts the calls of the tools whose effect no declaration, annotation or catalogue entry gives. */
export class GuessedTools {
  readonly #declarations: Declarations;
  readonly #tools = new Map<string, GuessedTool>();
  /** A call with no span of its own has no annotations, though its tool does. */
  readonly #known = new Set<string>();

  constructor(declarations: Declarations) {
    this.#declarations = declarations;
  }

  add({ tools }: Trace): void {
    for (const call of tools) {
      const { tool = '', effect = 'unknown' } = call;
      if (this.#tools.size + this.#known.size >= MOST_TOOLS && !this.#tools.has(tool)) continue;
      // One effect for all of such a tool's calls would hide its writes.
      if (isToldWhatToDo(call) || meaningOf(call, this.#declarations.tools).effect !== undefined) this.#known.add(tool);
      else entryOf(this.#tools, tool, () => ({ tool, effect, calls: 0 })).calls++;
    }
  }

  /** The most called first. */
  list(): GuessedTool[] {
    return [...this.#tools.values()].filter(({ tool }) => !this.#known.has(tool)).sort((a, b) => b.calls - a.calls);
  }
}

/** A `tools:` block that declares what is guessed today. */
export function toolsBlock(guessed: readonly GuessedTool[]): string {
  const lines = guessed.map(({ tool, effect, calls }) => {
    const key = /^[\w.-]+$/.test(tool) ? stringify(tool).trim() : JSON.stringify(tool);
    return `  ${key}: { effect: ${effect} } # ${calls} ${calls === 1 ? 'call' : 'calls'}`;
  });
  return ['tools:', ...lines].join('\n');
}
