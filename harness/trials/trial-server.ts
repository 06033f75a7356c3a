import { AsyncLocalStorage } from 'node:async_hooks';
import { randomBytes } from 'node:crypto';
import Fastify, { type FastifyInstance, type FastifyRequest } from 'fastify';
import { otlpRoutes } from '../../collector/index.js';
import { type Evidence, isDeeperThan, isObject, type Json, MAX_JSON_DEPTH, parseJson } from '../../trace/index.js';
import type { Toolbox } from '../tools/toolbox.js';

const MAX_BODY_BYTES = 8 * 2 ** 20;
const MAX_SPANS = 50_000;

/** One trial's place on the server. */
export interface Slot {
  /** Nobody but the trial's agent knows it. */
  token: string;
  traceId: string;
  toolbox: Toolbox;
  evidence: Evidence[];
  crosstalk?: string;
}

type Request = FastifyRequest<{ Params: { token: string; tool: string }; Body: string | undefined }>;

/** Serves every trial's tools and takes its spans, on loopback, and notices steps that reach the wrong trial. */
export class TrialServer {
  readonly #app: FastifyInstance = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: 500 },
  });
  readonly #open = new Map<string, Slot>();
  /** Trials whose agent ended by itself, so that nothing of theirs can still be on its way. */
  readonly #finished = new Set<string>();
  readonly #traceIds = new Set<string>();
  url = '';

  async start(): Promise<void> {
    const current = new AsyncLocalStorage<Slot>();
    const write = async (evidence: Evidence[]): Promise<void> => this.#take(current.getStore() as Slot, evidence);
    this.#app.addHook('preHandler', (request, reply, done) => {
      const { token } = (request as Request).params;
      const slot = this.#open.get(token);
      if (slot) return current.run(slot, done);
      if (this.#finished.has(token)) this.#taint([...this.#open.values()], 'a step was sent to a trial that had ended');
      reply.code(404).send({ error: 'no trial is running at this address' });
    });
    this.#app.register(otlpRoutes, { prefix: '/:token', sink: { write } });
    this.#app.register(async (tools) => this.#serveTools(tools, () => current.getStore() as Slot));
    this.url = await this.#app.listen({ host: '127.0.0.1', port: 0 });
  }

  open(toolbox: Toolbox): Slot {
    const [token, traceId] = [randomBytes(16).toString('hex'), randomBytes(16).toString('hex')];
    const slot = { token, traceId, toolbox, evidence: [] };
    this.#open.set(token, slot);
    this.#traceIds.add(traceId);
    return slot;
  }

  close({ token }: Slot, hasFinished: boolean): void {
    this.#open.delete(token);
    if (hasFinished) this.#finished.add(token);
  }

  stop(): Promise<void> {
    return this.#app.close();
  }

  #serveTools(app: FastifyInstance, currentSlot: () => Slot): void {
    // Small clients send JSON under any content type, or none.
    app.addHook('onRequest', async (request) => {
      request.headers['content-type'] = 'text/plain';
    });
    app.setErrorHandler((error: Error, _, reply) => reply.code(400).send({ error: error.message }));
    app.post('/:token/tools/:tool', async (request: Request) => {
      this.#checkOwner(currentSlot(), String(request.headers.traceparent).split('-')[1]);
      return currentSlot().toolbox.call(request.params.tool, bodyOf(request));
    });
    app.post('/:token/tools/:tool/recorded', async (request: Request) => {
      const body = bodyOf(request);
      const { id, result = null, error } = isObject(body) ? body : {};
      const reply = typeof error === 'string' ? { error } : { result };
      if (!currentSlot().toolbox.recorded(request.params.tool, String(id), reply)) throw new Error('no such call');
      return {};
    });
  }

  #take(slot: Slot, evidence: Evidence[]): void {
    for (const item of evidence) {
      if (!this.#checkOwner(slot, item.traceId)) continue;
      if (slot.evidence.length < MAX_SPANS) slot.evidence.push(item);
      else slot.crosstalk ??= `the agent sent more than ${MAX_SPANS} spans, and the rest were dropped`;
    }
  }

  #checkOwner(slot: Slot, traceId = ''): boolean {
    if (traceId === slot.traceId || !this.#traceIds.has(traceId)) return true;
    const owners = [...this.#open.values()].filter((other) => other.traceId === traceId);
    this.#taint([slot, ...owners], "a step carried another trial's trace id");
    return false;
  }

  #taint(slots: Slot[], cause: string): void {
    for (const slot of slots) {
      slot.crosstalk ??= `steps from another trial: ${cause}. Does the agent share a process or state between runs?`;
    }
  }
}

function bodyOf({ body }: Request): Json {
  let value: Json;
  try {
    value = body?.trim() ? parseJson(body) : {};
  } catch (error) {
    throw new Error(`the body must be the arguments, as JSON: ${(error as Error).message}`);
  }
  if (isDeeperThan(value, MAX_JSON_DEPTH)) throw new Error(`the body nests deeper than ${MAX_JSON_DEPTH} levels`);
  return value;
}
