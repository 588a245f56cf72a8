// Audit records in the Open Cybersecurity Schema Framework, which SIEMs read.

import ipaddr from 'ipaddr.js';
import { why } from '../api/export.ts';
import type { AuditEvent, JournalEntry } from '../client/index.ts';
import { tenantOf } from '../policy/index.ts';
import { MANIFEST } from './package.ts';

const OCSF_VERSION = '1.6.0';

const OTHER = 99;
const ACTIVITIES = new Map(
  Object.entries({ Create: 1, Read: 2, Update: 3, Delete: 4, Logon: 1, Logoff: 2 }),
);
const CLASSES = {
  'Base Event': { class_uid: 0, category_name: 'Uncategorized' },
  Authentication: { class_uid: 3002, category_name: 'Identity & Access Management' },
  'Entity Management': { class_uid: 3004, category_name: 'Identity & Access Management' },
  'API Activity': { class_uid: 6003, category_name: 'Application Activity' },
};

const INFORMATIONAL = { severity_id: 1, severity: 'Informational' };
const LOW = { severity_id: 2, severity: 'Low' };
const HIGH = { severity_id: 4, severity: 'High' };
const SUCCESS = { status_id: 1, status: 'Success' };
const FAILURE = { status_id: 2, status: 'Failure' };
const ALLOWED = { action_id: 1, action: 'Allowed', ...INFORMATIONAL };
const DENIED = { action_id: 2, action: 'Denied', ...LOW };

/** The only ones that OCSF takes. */
const METHODS = new Map(
  Object.entries({
    ...{ GET: 'Read', HEAD: 'Read', OPTIONS: 'Read' },
    ...{ PUT: 'Update', POST: 'Update', PATCH: 'Update', DELETE: 'Delete' },
  }),
);

/** By the last word of an administrative action. */
const VERBS = new Map(
  Object.entries({
    ...{ create: 'Create', grant: 'Create', download: 'Read' },
    ...{ apply: 'Update', set: 'Update', save: 'Update', update: 'Update', rename: 'Update' },
    ...{ delete: 'Delete', remove: 'Delete', forget: 'Delete' },
  }),
);
const SESSIONS = new Map(Object.entries({ 'session.open': 'Logon', 'session.close': 'Logoff' }));

export function eventAsOcsf(event: AuditEvent): object {
  const { id, time, lastTime, count, reason, service, user, tokenGroups, address, ...rest } = event;
  const { allowed, operation, resource, subscription, cluster, policy, status, ...other } = rest;
  const { kind, agent, method, path, shadow } = other;
  const common = {
    metadata: {
      ...metadata('access', id),
      tenant_uid: tenantOf(resource),
      profiles: ['security_control'],
    },
    time,
    ...(count > 1 && kind !== 'lost' && { start_time: time, end_time: lastTime, count }),
    message: why(event),
    status_code: reason,
    unmapped: { ...other, service, count, address, tokenGroups },
  };
  if (kind === 'lost') return { ...classed('Base Event', 'Events lost'), ...HIGH, ...common };

  const groups = tokenGroups === 'unknown' ? undefined : tokenGroups?.map((name) => ({ name }));
  const client = user === undefined ? { name: 'unknown', type_id: 0 } : { name: user, groups };
  const decided = {
    ...common,
    ...(allowed ? ALLOWED : DENIED),
    // An allowed REST call may still fail.
    ...(allowed && (status ?? 0) < 400 ? SUCCESS : FAILURE),
    src_endpoint: endpointAt(address),
    dst_endpoint: { name: agent },
  };
  if (kind === 'sign-in') {
    const where = { user: client, service: { name: service } };
    return { ...classed('Authentication', 'Logon'), ...decided, ...where };
  }

  const byMethod = METHODS.get(method ?? '');
  const activity = byMethod && operation?.includes('.CREATE_') ? 'Create' : byMethod;
  const names = Object.entries({ resource, subscription, cluster });
  return {
    ...classed('API Activity', activity ?? kind),
    ...decided,
    actor: { user: client },
    api: { operation: operation ?? 'unknown', service: { name: service } },
    resources: names.flatMap(([type, name]) => (name === undefined ? [] : { type, name })),
    policy: policy === undefined ? undefined : { name: policy, is_applied: shadow === undefined },
    http_request:
      path === undefined ? undefined : { http_method: byMethod && method, url: { path } },
    http_response: status === undefined ? undefined : { code: status },
  };
}

export function changeAsOcsf({ id, time, actor, action, service, detail }: JournalEntry): object {
  const common = {
    ...INFORMATIONAL,
    ...SUCCESS,
    metadata: { ...metadata('admin', id), event_code: action },
    time,
    message: detail,
    actor: { user: { name: actor } },
    unmapped: service === null ? undefined : { service },
  };
  const session = SESSIONS.get(action);
  if (session) {
    const where = { user: { name: actor }, service: { name: 'Beamgate' } };
    return { ...classed('Authentication', session), ...common, ...where };
  }
  const [, kind = 'service', verb = ''] = /^(?:(.*)\.)?(.*)$/.exec(action) ?? [];
  return {
    ...classed('Entity Management', VERBS.get(verb) ?? action),
    ...common,
    entity: { type: kind, name: detail },
  };
}

/** An activity that OCSF has no number for keeps its name. */
function classed(name: keyof typeof CLASSES, activity: string) {
  const { class_uid, category_name } = CLASSES[name];
  const activity_id = ACTIVITIES.get(activity) ?? OTHER;
  return {
    category_uid: Math.floor(class_uid / 1000),
    category_name,
    class_uid,
    class_name: name,
    activity_id,
    activity_name: activity,
    type_uid: class_uid * 100 + activity_id,
  };
}

function metadata(log: 'access' | 'admin', id: number) {
  const product = { name: 'Beamgate', vendor_name: 'Beamgate', version: MANIFEST.version };
  return { version: OCSF_VERSION, product, log_name: log, uid: `${log}-${id}` };
}

/** OCSF demands a source, and takes no zone in an address. */
function endpointAt(address = '') {
  const [ip = ''] = address.split('%');
  return ipaddr.isValid(ip) ? { ip: ipaddr.parse(ip).toString() } : { name: 'unknown' };
}
