import { readFileSync } from 'node:fs';
import cookie from '@fastify/cookie';
import helmet from '@fastify/helmet';
import rateLimit from '@fastify/rate-limit';
import swagger from '@fastify/swagger';
import Fastify, { type FastifyBaseLogger, LogController } from 'fastify';
import { jsonSchemaTransform, jsonSchemaTransformObject } from 'fastify-type-provider-zod';
import { API_ROOT, VERSION_HEADER } from '../api/endpoints.ts';
import { type AccessOptions, Authenticator } from './access/authenticator.ts';
import { guard } from './access/guard.ts';
import { securityHeaders } from './access/headers.ts';
import { SingleSignOn } from './access/single-sign-on.ts';
import { protocolHandlers } from './agents/protocol.ts';
import { agentHandlers } from './agents/routes.ts';
import { apiTokenHandlers } from './api-tokens/routes.ts';
import { auditHandlers } from './audit/routes.ts';
import { backupHandlers } from './backup/routes.ts';
import { connectionHandlers } from './connection/routes.ts';
import { serveConsole } from './console.ts';
import type { Api, Context } from './context.ts';
import { handleError, validatorCompiler } from './errors.ts';
import { serveEndpoints } from './handlers.ts';
import { healthRoutes } from './health/routes.ts';
import { requesterHandlers, requestHandlers } from './requests/routes.ts';
import { revocationHandlers } from './revocations/routes.ts';
import { serverRoleHandlers } from './server-roles/routes.ts';
import { serviceHandlers } from './services/routes.ts';
import { sessionHandlers } from './session/routes.ts';
import { snapshotHandlers } from './snapshots/routes.ts';
import { webhookHandlers } from './webhooks/routes.ts';

const HANDLERS = {
  ...agentHandlers,
  ...auditHandlers,
  ...backupHandlers,
  ...connectionHandlers,
  ...protocolHandlers,
  ...requestHandlers,
  ...revocationHandlers,
  ...serverRoleHandlers,
  ...serviceHandlers,
  ...snapshotHandlers,
  ...webhookHandlers,
};

const { version }: { version: string } = JSON.parse(
  readFileSync(new URL('../../package.json', import.meta.url), 'utf8'),
);

/** A certificate chain and its key, both PEM. */
export interface Certificate {
  cert: string;
  key: string;
}

export interface HttpOptions extends AccessOptions {
  /** Serve HTTPS with this. */
  tls?: Certificate;
  /** The addresses or ranges of reverse proxies whose `X-Forwarded-*` headers are believed. */
  trustProxy?: string[];
}

export async function buildApp(
  context: Context,
  log: FastifyBaseLogger,
  { data, tls, trustProxy, ...access }: HttpOptions & { data: string },
): Promise<Api> {
  const app: Api = Fastify({
    ...(tls && { https: tls }),
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    trustProxy,
    requestTimeout: 120_000,
    // A load balancer must be the one to close an idle connection. Google's waits longest: 600 s.
    keepAliveTimeout: 620_000,
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: handleError,
  });
  app.setValidatorCompiler(validatorCompiler);
  // Response schemas describe and type the answers. Checking 100,000 policies again would only cost time.
  app.setSerializerCompiler(() => JSON.stringify);
  app.setErrorHandler(handleError);
  app.removeContentTypeParser('text/plain');

  await app.register(helmet, securityHeaders());
  await app.register(cookie);
  await app.register(rateLimit, { global: false });
  const authenticator = new Authenticator(app, context.store, access);
  guard(app, context.store, authenticator);
  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: { title: 'Beamgate', version },
      components: { securitySchemes: { bearer: { type: 'http', scheme: 'bearer' } } },
    },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });

  healthRoutes(app, context);
  const { oidc, publicUrl } = access;
  const provider = oidc?.client && new SingleSignOn(oidc.settings, oidc.client);
  app.addHook('onClose', async () => provider?.close());
  const sessions = sessionHandlers(authenticator, provider, publicUrl);
  async function version1(api: Api): Promise<void> {
    addApiHooks(api, context);
    await serveEndpoints(api, context, {
      ...HANDLERS,
      ...sessions,
      ...apiTokenHandlers(data),
      ...requesterHandlers(context),
    });
  }
  await app.register(version1, { prefix: API_ROOT });
  await serveConsole(app);
  return app;
}

function addApiHooks(api: Api, context: Context): void {
  api.addHook('onSend', async (_, reply) => {
    reply.header('cache-control', 'no-store').header(VERSION_HEADER, version);
    // Otherwise a stopping server would wait for its held requests' connections to fall idle.
    if (context.stopping.aborted) reply.header('connection', 'close');
  });
  api.addHook('onResponse', async ({ method, routeOptions }, { statusCode, elapsedTime }) => {
    context.metrics.answered(method, routeOptions.url ?? '', statusCode, elapsedTime);
  });
}
