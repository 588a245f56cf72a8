import { SILENT_LIMIT } from '../api/silent-limit.ts';
import type { Client, Revocation, Revoked } from '../client/index.ts';
import { spellUser } from '../policy/index.ts';
import { GLANCE_MS, ifInTime } from './best-effort.ts';
import { connect, ServerFailure } from './connection.ts';
import { EXIT } from './failure.ts';
import { type ChangeOptions, followOutcome } from './outcome.ts';
import { note, print, printJson } from './output.ts';

export interface RevokeOptions extends ChangeOptions {
  allServices?: boolean;
}

/** Revokes in one service or in all, and fails where access is known to stay open. */
export async function revoke(
  revocation: Revocation,
  options: RevokeOptions,
  holder?: string,
): Promise<void> {
  const api = connect(options);
  const create = (name?: string) =>
    api.service(name).revocations.create(revocation, options.message, holder);
  const follow = async (made: Revoked, name?: string) => {
    const service = api.service(name);
    // The wait names the brokers that are still silent at its end.
    const limits = made.limits.filter((it) => !(options.wait && it.startsWith(SILENT_LIMIT)));
    const revoked = { ...made, limits };
    report(revoked, options, name);
    const outcome = await followOutcome(service, revoked, options, 'revocations');
    const { user, token } =
      (await ifInTime('a check of its spelling', GLANCE_MS, (signal) =>
        service.revocations.doubts(revoked.id, signal),
      )) ?? {};
    // With a `holder`, the token's id was worked out from the token, and not typed.
    const doubts = [holder === undefined ? token : undefined, user].filter(
      (it) => it !== undefined,
    );
    for (const doubt of doubts) note(`warning: ${doubt}`);
    return { ...outcome, warnings: [...revoked.warnings, ...doubts] };
  };
  if (!options.allServices) {
    const result = await follow(await create(options.service), options.service);
    if (options.json) printJson(result);
    return;
  }

  // In all services first: neither a wait for one nor a failure in one may hold up another.
  const services = await api.services.list();
  const attempts = await Promise.all(
    services.map(async ({ name }) => ({ name, made: await create(name).catch(asFailure) })),
  );
  const results = [];
  for (const { name, made } of attempts) {
    if (!options.json) print(`Service ${name}:`, 'bold');
    if (made instanceof ServerFailure) {
      note(`error: ${name}: ${made.message}`);
      process.exitCode = made.exitCode;
      results.push({ service: name, error: made.message });
    } else {
      results.push({ service: name, ...(await follow(made, name)) });
    }
  }
  if (options.json) printJson(results);
  if (revocation.kind === 'user') await warnOfServerRole(api, revocation.user);
}

export function describeRevocation(revocation: Revocation): string {
  if (revocation.kind === 'token') {
    const { token, user } = revocation;
    return user === undefined ? `token ${token}` : `token ${token} of ${spellUser(user)}`;
  }
  const user = spellUser(revocation.user);
  if (revocation.kind === 'user') return `user ${user}`;
  return `the tokens of ${user} issued before ${revocation.before}`;
}

function report(revoked: Revoked, { json }: RevokeOptions, service = 'pulsar'): void {
  const { id, revocation, limits, warnings } = revoked;
  const where = service === 'pulsar' ? '' : ` --service ${service}`;
  if (!json) {
    const verb = limits.length > 0 ? 'Recorded the revocation of' : 'Revoked';
    print(`${verb} ${describeRevocation(revocation)}. To undo: beamgate revoke undo ${id}${where}`);
  }
  if (revocation.kind === 'issued-before') {
    note(
      "note: a token without `iat` counts as older, even a new one; Pulsar's `tokens create` writes none",
    );
  }
  for (const warning of warnings) note(`warning: ${warning}`);
  for (const limit of limits) note(`error: not fully stopped: ${limit}`);
  if (limits.length > 0) process.exitCode = EXIT.no;
}

function asFailure(error: unknown): ServerFailure {
  if (error instanceof ServerFailure) return error;
  throw error;
}

async function warnOfServerRole(api: Client, user: string): Promise<void> {
  const member = (await api.members.list()).find(({ name }) => name === `user:${user}`);
  if (!member) return;
  note(
    `warning: ${member.name} is still an ${member.role} of this server; see \`beamgate member remove\``,
  );
}
