import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import fastifyStatic from '@fastify/static';
import type { Api } from './context.js';
import { HttpError } from './http-error.js';

const BUILT = join(dirname(createRequire(import.meta.url).resolve('#package/package.json')), 'dist/web');
const PATHS = ['/', '/traces', '/traces/*', '/review', '/rules', '/query'];

// The nonce is for the editors, which write their styles into the page.
const policy = (nonce: string): string =>
  `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; img-src 'self'; font-src 'self'; ` +
  `connect-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'none'`;

/** The web page. Its files hold no data, so they need no token. */
export function pageRoutes(api: Api): void {
  api.register(async (scope) => {
    scope.addHook('onRoute', (route) => {
      route.config = { ...route.config, needs: 'open' };
      route.schema = { hide: true };
    });
    scope.addHook('onRequest', async (_, reply) => {
      reply.headers({ 'x-content-type-options': 'nosniff', 'referrer-policy': 'same-origin' });
    });
    await scope.register(fastifyStatic, {
      root: join(BUILT, 'assets'),
      prefix: '/assets/',
      maxAge: '1y',
      immutable: true,
    });
    for (const path of PATHS) {
      scope.get(path, async (request, reply) => {
        const html = await readFile(join(BUILT, 'index.html'), 'utf8').catch(() => {
          throw new HttpError(404, 'The web page is not built. Run "npm run build".');
        });
        const nonce = randomBytes(16).toString('base64');
        // A relative base finds the page's root under any path that a proxy puts in front of it.
        const depth = (request.url.split('?')[0] as string).split('/').length - 2;
        return reply
          .type('text/html; charset=utf-8')
          .headers({ 'content-security-policy': policy(nonce), 'x-frame-options': 'DENY', 'cache-control': 'no-store' })
          .send(html.replace('{{base}}', '../'.repeat(depth) || './').replace('{{nonce}}', nonce));
      });
    }
  });
}
