import { createHash, timingSafeEqual } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { HttpError } from './api/http-error.js';

/** What a route asks of its caller. `change` includes the other two. */
export type Right = 'send' | 'read' | 'change';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Default: `read` for a GET and `change` for the rest. `open` routes hold no data. */
    needs?: Right | 'open';
  }
}

const TOKEN_VARIABLES: Record<Right, string> = {
  send: 'TRACEGRADE_SEND_TOKEN',
  read: 'TRACEGRADE_READ_TOKEN',
  change: 'TRACEGRADE_ADMIN_TOKEN',
};
const MIN_TOKEN_LENGTH = 16;
const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Who may do what. With no tokens, that is anyone on this machine, and no web page but our own. */
export class Access {
  readonly #tokens: [Right, Buffer][];

  /** `required` names the tokens that this process's routes cannot do without. */
  constructor(host: string, required: Right[], env: NodeJS.ProcessEnv) {
    const rights = Object.keys(TOKEN_VARIABLES) as Right[];
    const tokenOf = (right: Right): string => env[TOKEN_VARIABLES[right]]?.trim() ?? '';
    const given = rights.filter(tokenOf);
    const missing = required.filter((right) => !given.includes(right)).map((right) => TOKEN_VARIABLES[right]);
    if (missing.length > 0 && (given.length > 0 || !LOOPBACK.test(host))) {
      const why = given.length > 0 ? 'Some tokens are set, but not all' : `Other machines can reach ${host}`;
      throw new Error(
        `${why}. Set ${missing.join(', ')}, each to its own secret, such as "openssl rand -hex 24" prints.`,
      );
    }
    const short = given.find((right) => tokenOf(right).length < MIN_TOKEN_LENGTH);
    if (short) throw new Error(`${TOKEN_VARIABLES[short]} needs at least ${MIN_TOKEN_LENGTH} characters.`);
    if (new Set(given.map(tokenOf)).size < given.length) throw new Error('Each token needs a value of its own.');
    this.#tokens = given.map((right) => [right, digest(tokenOf(right))]);
  }

  get hasTokens(): boolean {
    return this.#tokens.length > 0;
  }

  allows(authorization: string | undefined, needed: Right): boolean {
    if (!this.hasTokens) return true;
    const right = this.#rightOf(authorization);
    return right === needed || right === 'change';
  }

  /** `publicUrl` is where people reach the page through a proxy. */
  guard(app: FastifyInstance, publicUrl?: string): void {
    const publicOrigin = publicUrl && new URL(publicUrl).origin;
    app.addHook('onRequest', async (request) => {
      // A page elsewhere can point its own name at 127.0.0.1. It cannot know a token, so with tokens any name will do.
      if (!this.hasTokens && !LOOPBACK.test(request.hostname)) {
        throw new HttpError(
          403,
          'Without tokens, tracegrade answers only to localhost. Set tokens to use another name.',
        );
      }
      const { origin, authorization } = request.headers;
      if (origin !== undefined && origin !== publicOrigin && URL.parse(origin)?.host !== request.host) {
        throw new HttpError(403, 'Requests from other web pages are refused. Behind a proxy, set --public-url.');
      }
      const needed = neededBy(request);
      if (needed === 'open' || this.allows(authorization, needed)) return;
      if (this.#rightOf(authorization)) throw new HttpError(403, `This needs the token in ${TOKEN_VARIABLES[needed]}.`);
      throw new HttpError(401, 'This needs a token, sent as "Authorization: Bearer TOKEN".');
    });
  }

  // Langfuse's exporters can only send Basic credentials, so the password of those counts as a token too.
  #rightOf(authorization = ''): Right | undefined {
    const [scheme = '', value = ''] = authorization.trim().split(/\s+/);
    const isBasic = scheme.toLowerCase() === 'basic';
    const token = digest(
      isBasic
        ? Buffer.from(value, 'base64')
            .toString()
            .replace(/^[^:]*:/, '')
        : value,
    );
    return this.#tokens.find(([, known]) => timingSafeEqual(known, token))?.[0];
  }
}

function neededBy({ routeOptions, method }: FastifyRequest): Right | 'open' {
  return routeOptions.config.needs ?? (method === 'GET' || method === 'HEAD' ? 'read' : 'change');
}
