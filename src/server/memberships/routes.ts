import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { groupMembersSchema, LIMITS, roleMembersSchema } from '../../policy/index.ts';
import type { Contents } from '../../store/contents.ts';
import { Refusal } from '../../store/refusal.ts';
import { ADMINISTRATORS, ALL_ROLES, OVERSEERS } from '../access/audience.ts';
import type { Api, Context } from '../context.ts';
import { removalQuery } from '../policies/schemas.ts';
import { commit, existing, refuseIfStale, refuseIfTaken } from '../revisions/commit.ts';
import { preview } from '../revisions/proposal.ts';
import { outcomeSchema } from '../revisions/schemas.ts';
import { inService, namedInService } from '../schemas.ts';
import { membershipSchemas } from './schemas.ts';

const BODY_BYTES = 16 * 1024 * 1024;

export function membershipRoutes(api: Api, context: Context): void {
  routesOf(api, context, 'group');
  routesOf(api, context, 'role');
}

function routesOf(api: Api, context: Context, kind: 'group' | 'role'): void {
  const { revisions } = context.store;
  const membersSchema = kind === 'group' ? groupMembersSchema : roleMembersSchema;
  const schemas = membershipSchemas(kind, membersSchema);
  const path = `/services/:service/${kind}s`;
  const written = { params: namedInService, response: { 200: outcomeSchema } };

  function edits(current: Contents, request: FastifyRequest, name: string, members?: string[]) {
    const set = { groups: {}, roles: {}, policies: [] };
    const proposal = members
      ? { set: { ...set, [`${kind}s`]: { [name]: [...new Set(members)] } } }
      : { set, remove: [{ kind, name }] };
    return preview(current, proposal, request.caller).edits;
  }

  api.get(path, {
    config: ALL_ROLES,
    schema: {
      summary: `List ${kind}s; an owner gets only their names`,
      params: inService,
      response: { 200: z.array(schemas.listed) },
    },
    handler: async ({ service, caller }) => {
      const items = (await revisions.contents(service)).all(kind);
      return caller.tenants ? items.map(({ name }) => ({ kind, name })) : [...items];
    },
  });

  api.get(`${path}/:name`, {
    config: OVERSEERS,
    schema: { summary: `Get a ${kind}`, params: namedInService, response: { 200: schemas.item } },
    handler: async (request) =>
      existing(await revisions.contents(request.service), request, kind, request.params.name),
  });

  api.put(`${path}/:name`, {
    config: ADMINISTRATORS,
    bodyLimit: BODY_BYTES,
    schema: { summary: `Create or replace a ${kind}`, body: schemas.replacement, ...written },
    handler: (request) => {
      const { members, revision, message } = request.body;
      const { name } = request.params;
      return commit(context, request, { action: `${kind}.set`, message }, (current) => {
        if (revision === undefined) refuseIfTaken(current, kind, name);
        else refuseIfStale(existing(current, request, kind, name), revision);
        return edits(current, request, name, members);
      });
    },
  });

  api.patch(`${path}/:name`, {
    config: ADMINISTRATORS,
    bodyLimit: BODY_BYTES,
    schema: { summary: `Add and remove members of a ${kind}`, body: schemas.amendment, ...written },
    handler: (request) => {
      const { add, remove, message } = request.body;
      const { name } = request.params;
      return commit(context, request, { action: `${kind}.update`, message }, (current) => {
        const members = new Set(existing(current, request, kind, name).value);
        // What an earlier version stored may not be valid now, and can be removed all the same.
        const stored = remove.map((it) => membersSchema.element.safeParse(it).data ?? it);
        for (const member of new Set(stored)) {
          if (members.delete(member)) continue;
          throw new Refusal('not-found', `${kind} \`${name}\` does not list \`${member}\``);
        }
        for (const member of add) members.add(member);
        if (members.size > LIMITS.members) {
          throw new Refusal('invalid', `a ${kind} has at most ${LIMITS.members} members`);
        }
        return edits(current, request, name, [...members]);
      });
    },
  });

  api.delete(`${path}/:name`, {
    config: ADMINISTRATORS,
    schema: {
      summary: `Delete a ${kind} that nothing uses`,
      querystring: removalQuery,
      ...written,
    },
    handler: (request) => {
      const { revision, message } = request.query;
      const { name } = request.params;
      return commit(context, request, { action: `${kind}.delete`, message }, (current) => {
        refuseIfStale(existing(current, request, kind, name), revision);
        return edits(current, request, name);
      });
    },
  });
}
