import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import { Refusal } from '../changes/index.ts';
import { securityHeaders } from './access/headers.ts';
import type { Api } from './context.ts';

const ROOT = fileURLToPath(new URL('../../dist/console/', import.meta.url));
const PAGE = `${ROOT}index.html`;

/** Serves the built console, if there is one. Its pages have addresses that only it knows. */
export async function serveConsole(app: Api): Promise<void> {
  const isBuilt = existsSync(PAGE);
  if (isBuilt) {
    // The assets' names hold a hash of their content.
    const assets = { root: `${ROOT}assets`, immutable: true, maxAge: '1y', preCompressed: true };
    await app.register(fastifyStatic, { ...assets, serve: false });
    app.get<{ Params: { '*': string } }>('/assets/*', {
      config: { audience: 'public' },
      schema: { hide: true },
      handler: ({ params }, reply) => reply.sendFile(params['*']),
    });
  }

  app.setNotFoundHandler(async ({ method, url, headers }, reply) => {
    const isPage = method === 'GET' && !/^\/(api|assets)\//.test(url);
    if (!(isBuilt && isPage && (url === '/' || headers.accept?.includes('text/html')))) {
      throw new Refusal('not-found', `there is no route ${method} \`${url.split('?')[0]}\``, {
        hint: '/openapi.json lists them',
      });
    }
    const nonce = randomBytes(16).toString('base64url');
    const page = (await readFile(PAGE, 'utf8')).replaceAll('__CSP_NONCE__', nonce);
    await reply.helmet(securityHeaders(nonce));
    return reply.type('text/html; charset=utf-8').header('cache-control', 'no-store').send(page);
  });
}
