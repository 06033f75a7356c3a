import { setTimeout as sleep } from 'node:timers/promises';
import type { Case, Reply, Responder } from '../../cases/index.js';
import { serveFixtures } from '../../cases/index.js';
import type { Json, ToolDefinition } from '../../trace/index.js';
import type { Ending } from '../types.js';
import type { Environment } from './environment.js';
import { filesEnvironment } from './files-environment.js';
import { moduleEnvironment } from './module-environment.js';

/** Replies are held this long, so that calls sent together are seen to overlap. */
const HOLD_MS = 15;

export interface Call {
  tool: string;
  args: Json;
  /** A call that starts while another awaits its reply shares that call's round. */
  round: number;
  durationMs?: number;
  /** Absent when nothing answered the call. */
  reply?: Reply;
  /** Set when the agent was told to run the real tool. */
  passedThrough?: true;
}

export interface ToolboxOptions {
  maxCalls: number;
  /** Tools that may run for real when no fixture matches. */
  record: readonly string[];
  stop(ending: Ending): void;
}

/** One trial's tools, and the log of its calls. */
export class Toolbox {
  readonly calls: Call[] = [];
  readonly definitions: ToolDefinition[];
  readonly #respond: Responder;
  #waiting = 0;
  #round = -1;

  static async open(testCase: Case, options: ToolboxOptions): Promise<Toolbox> {
    const { environment } = testCase;
    if (!environment) return new Toolbox(testCase, options);
    if ('files' in environment) return new Toolbox(testCase, options, filesEnvironment(environment.files));
    return new Toolbox(testCase, options, await moduleEnvironment(environment.module, environment.state));
  }

  private constructor(
    private readonly testCase: Case,
    private readonly options: ToolboxOptions,
    readonly environment?: Environment,
  ) {
    const { fixtures, toolDefinitions, tools } = testCase;
    this.#respond = fixtures.reduceRight<Responder>(
      (below, layer) => serveFixtures(layer, below),
      environment?.respond ?? (async () => undefined),
    );
    const known = [...toolDefinitions, ...(environment?.definitions ?? [])];
    const names = tools ?? [...known.map(({ name }) => name), ...fixtures.flat().map(({ tool }) => tool)];
    this.definitions = [...new Set(names)].map((name) => known.find((one) => one.name === name) ?? { name });
  }

  async call(tool: string, args: Json): Promise<Reply | { passthrough: true; id: string }> {
    if (this.calls.length >= this.options.maxCalls) {
      this.options.stop('call-limit');
      return { error: 'the trial has made too many calls' };
    }
    const started = performance.now();
    const call: Call = { tool, args, round: this.#waiting++ === 0 ? ++this.#round : this.#round };
    const id = String(this.calls.push(call) - 1);
    const isDecision = this.testCase.grader.next_step !== undefined;
    if (!isDecision) {
      const isAllowed = this.testCase.tools?.includes(tool) ?? true;
      call.reply = isAllowed ? await this.#respond(tool, args) : { error: `${tool} is not allowed in this task` };
      call.durationMs = performance.now() - started;
    }
    await sleep(HOLD_MS);
    this.#waiting--;
    if (isDecision) this.options.stop('decided');
    if (call.reply) return call.reply;
    if (isDecision || !this.options.record.includes(tool)) return { error: `no fixture for this call of ${tool}` };
    call.passedThrough = true;
    return { passthrough: true, id };
  }

  /** Takes what the real tool gave. False when no such call awaits it. */
  recorded(tool: string, id: string, reply: Reply): boolean {
    const call = this.calls[Number(id)];
    if (!call?.passedThrough || call.tool !== tool || call.reply) return false;
    call.reply = reply;
    return true;
  }
}
