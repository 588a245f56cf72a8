import * as z from 'zod';
import { flag } from '../../api/fields.ts';
import type { Api, Context } from '../context.ts';

const PUBLIC = { audience: 'public' } as const;
const response = { 200: z.object({ status: z.literal('ok') }) };
const OK = { status: 'ok' } as const;
const readyQuery = z.object({
  write: flag.optional().describe('With `false`, it is enough that the database can be read'),
});

export function healthRoutes(app: Api, { store, metrics }: Context): void {
  app.get('/healthz', {
    config: PUBLIC,
    schema: { summary: 'Answer as long as the process runs', response },
    handler: async () => OK,
  });

  app.get<{ Querystring: z.output<typeof readyQuery> }>('/readyz', {
    config: PUBLIC,
    schema: {
      summary: 'Answer 200 while the database can be read and written',
      querystring: readyQuery,
      response,
    },
    handler: async ({ query }) => {
      await store.services.list();
      if (query.write ?? true) await store.disk.checkWritable();
      return OK;
    },
  });

  app.get('/metrics', {
    config: PUBLIC,
    schema: {
      summary: "Get metrics in Prometheus' text format",
      response: { 200: { content: { 'text/plain': { schema: z.string() } } } },
    },
    handler: async (_, reply) => reply.type(metrics.contentType).send(await metrics.render()),
  });

  app.get('/openapi.json', {
    config: PUBLIC,
    schema: {
      summary: 'Get this document',
      response: { 200: z.looseObject({ openapi: z.string() }) },
    },
    handler: async () => app.swagger(),
  });
}
