import type { FastifyRequest } from 'fastify';
import type { Draft } from '../../insight/index.ts';
import { toQuestion } from '../../policy/index.ts';
import { placeOf } from '../../store/audit/place.ts';
import { DAY } from '../../store/audit/schema.ts';
import { ALL_ROLES } from '../access/audience.ts';
import { keepToOwnRequests } from '../access/owner.ts';
import type { Api, Context } from '../context.ts';
import { type Preview, preview, previewRollback } from '../revisions/proposal.ts';
import { PROPOSAL_BYTES } from '../revisions/routes.ts';
import { inService } from '../schemas.ts';
import { Analyst } from './analyst.ts';
import * as schemas from './schemas.ts';

/** A client that was seen this recently counts as active. */
const ACTIVE_FOR = 7 * DAY;
const ENDING_SOON = 30 * DAY;

const { answerOf } = schemas;
const impactAnswer = answerOf<schemas.Impact>('`gains`, `losses`, `cutOff`, `warnings`, `caveats`');

/** Every route here only reads, and is open to all roles; `outlookOf` confines an owner. */
export function insightRoutes(api: Api, context: Context): void {
  const { revisions } = context.store;
  const analyst = new Analyst(context);
  api.addHook('onClose', () => analyst.close());

  const impactOf = (
    request: FastifyRequest,
    { before, after, changes }: Preview,
    since = Date.now() - ACTIVE_FOR,
  ) => {
    const written = new Set(changes.flatMap((it) => (it.kind === 'policy' ? it.name : [])));
    const change = { after: changes.length > 0 ? after.state : undefined, written };
    return analyst.ask(request, 'impact', change, { uses: 'allowed', since }, before);
  };

  api.post('/services/:service/impact', {
    config: ALL_ROLES,
    bodyLimit: PROPOSAL_BYTES,
    schema: {
      summary: 'Show who would gain or lose what by applying, and which clients it would cut off',
      params: inService,
      body: schemas.impactBody,
      response: { 200: impactAnswer },
    },
    handler: async (request) => {
      const { service, body, caller } = request;
      const previewed = preview(await revisions.contents(service), body, caller);
      return impactOf(request, previewed, body.since);
    },
  });

  api.post('/services/:service/rollback/impact', {
    config: ALL_ROLES,
    schema: {
      summary: 'Show the same of a rollback',
      params: inService,
      body: schemas.rollbackImpactBody,
      response: { 200: impactAnswer },
    },
    handler: async (request) => {
      const { service, body, caller } = request;
      const past = await revisions.contents(service, body.to);
      const previewed = previewRollback(await revisions.contents(service), past, caller);
      return impactOf(request, previewed, body.since);
    },
  });

  api.post('/services/:service/who-can', {
    config: ALL_ROLES,
    schema: {
      summary: 'List who has access to a resource or a cluster',
      params: inService,
      body: schemas.whoCanBody,
      response: { 200: answerOf<schemas.WhoCan>('`allowed`, `refused`, `caveats`') },
    },
    handler: async (request) => {
      const { cluster, at, ...target } = request.body;
      keepToOwnRequests(request.caller, target);
      const tenant = placeOf(target.resource ?? null).tenant ?? undefined;
      return analyst.ask(request, 'whoCan', target, { uses: 'allowed', cluster, at, tenant });
    },
  });

  api.post('/services/:service/what-can', {
    config: ALL_ROLES,
    schema: {
      summary: 'List what a user may do',
      params: inService,
      body: schemas.whatCanBody,
      response: { 200: answerOf<schemas.WhatCan>('`standing`, `entitlements`, `caveats`') },
    },
    handler: async (request) => {
      const { cluster, tenant, at, ...asker } = request.body;
      return analyst.ask(request, 'whatCan', asker, { cluster, tenant, at });
    },
  });

  api.get('/services/:service/review', {
    config: ALL_ROLES,
    schema: {
      summary:
        'Review effective access with its last use, unused and ending grants, and superusers',
      params: inService,
      querystring: schemas.reviewQuery,
      response: {
        200: answerOf<schemas.Review>('`access`, `next`, `superusers`, `unused`, `endingSoon`'),
      },
    },
    handler: async (request) => {
      const { since, tenant, endingBefore = Date.now() + ENDING_SOON, ...page } = request.query;
      return analyst.ask(
        request,
        'review',
        { ...page, endingBefore },
        { uses: 'allowed', since, tenant },
      );
    },
  });

  api.get('/services/:service/suggestions', {
    config: ALL_ROLES,
    schema: {
      summary: 'Write the least policies that cover recorded use',
      params: inService,
      querystring: schemas.suggestQuery,
      response: { 200: answerOf<schemas.Suggestion>('`policies`, `uncovered`, `caveats`') },
    },
    handler: async (request) => {
      const { missing, ...framing } = request.query;
      return analyst.ask(request, 'suggest', { missing }, { uses: 'allowed', ...framing });
    },
  });

  api.post('/services/:service/draft', {
    config: ALL_ROLES,
    schema: {
      summary: 'Draft the narrowest policies of which one would allow a refused request',
      params: inService,
      body: schemas.draftBody,
      response: { 200: answerOf<Draft>('`decision`, `policies`') },
    },
    handler: async (request) => {
      const { question, cluster } = request.body;
      keepToOwnRequests(request.caller, question);
      return analyst.ask(request, 'draft', toQuestion(question, Date.now()), { cluster });
    },
  });

  api.get('/services/:service/shadow', {
    config: ALL_ROLES,
    schema: {
      summary: 'Report which clients would break, and which would gain, on leaving mode `shadow`',
      params: inService,
      querystring: schemas.shadowQuery,
      response: { 200: answerOf<schemas.ShadowReport>('`wouldBreak`, `wouldGain`, `tenants`') },
    },
    handler: async (request) => {
      return analyst.ask(request, 'shadowReport', null, { uses: 'disagreeing', ...request.query });
    },
  });
}
