import type { Logger } from 'pino';
import { compileRules, type RuleSet, type RuleSource, readRuleSources } from '../rules/index.js';

const CHECK_EVERY_MS = 1000;

export interface LoadedRules {
  hash: string;
  sources: RuleSource[];
  set: RuleSet;
}

/**
 * The rules in force. They change all at once or not at all. The files are read again every second: unlike a watcher,
 * that also sees new includes, editors that save by renaming, and Kubernetes' swapped symlinks.
 */
export class LiveRules {
  current: LoadedRules;
  /** Why the files as they stand are not in force. */
  problem?: string;
  readonly #paths: string[] | undefined;
  readonly #log: Logger;
  readonly #timer?: NodeJS.Timeout;
  #lastRead: string;
  #lastTried: string;

  static async load(paths: string[] | undefined, log: Logger): Promise<LiveRules> {
    return new LiveRules(paths, await readRuleSources(paths), log);
  }

  private constructor(paths: string[] | undefined, sources: RuleSource[], log: Logger) {
    this.#paths = paths;
    this.#log = log;
    this.current = compile(sources);
    this.#lastRead = JSON.stringify(sources);
    this.#lastTried = this.#lastRead;
    if (paths) this.#timer = setInterval(() => void this.#check(), CHECK_EVERY_MS);
  }

  /** The rules in force as a worker gets them: compiled ones cannot cross threads. */
  get text(): Pick<LoadedRules, 'hash' | 'sources'> {
    return { hash: this.current.hash, sources: this.current.sources };
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #check(): Promise<void> {
    const sources = await readRuleSources(this.#paths).catch((error: Error) => error);
    const read = sources instanceof Error ? sources.message : JSON.stringify(sources);
    // A file that is half written may be valid, so a change counts once two readings agree.
    const isSteady = read === this.#lastRead;
    this.#lastRead = read;
    if (!isSteady || read === this.#lastTried) return;
    this.#lastTried = read;
    try {
      if (sources instanceof Error) throw sources;
      this.current = compile(sources);
      this.problem = undefined;
      this.#log.info({ rulesHash: this.current.hash }, `Rules reloaded: ${this.current.set.rules.length} in force.`);
    } catch (error) {
      this.problem = (error as Error).message;
      this.#log.error(`The rule files changed but cannot be used, so the old rules stay in force.\n${this.problem}`);
    }
  }
}

function compile(sources: RuleSource[]): LoadedRules {
  const set = compileRules(sources);
  return { hash: set.hash, sources, set };
}
