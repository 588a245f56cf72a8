import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { resolveClassPath } from '../../src/sandbox/class-path.ts';
import { freePort, LOOPBACK } from '../../src/sandbox/index.ts';
import type { Benchmark, Figure, Run } from '../benchmark.ts';
import { describe, jmh } from '../java.ts';

const PULSAR = '4.0.8';

/** Signing in with RS256 tokens, beside Pulsar's OpenID provider. */
export const tokens: Benchmark = async (run) => {
  const { url, sign } = await startIssuer(run);
  const users = Array.from({ length: run.quick ? 200 : 2000 }, (_, at) => `service-account-${at}`);
  const file = join(run.dir, 'tokens.json');
  const signIns = await Promise.all(users.map(async (user) => ({ user, token: await sign(user) })));
  const settings = {
    openIDAllowedTokenIssuers: url,
    openIDAllowedAudiences: 'pulsar',
    openIDRequireIssuersUseHttps: 'false',
  };
  await writeFile(file, JSON.stringify({ settings, signIns }));

  const scoreOf = await jmh(run, {
    name: 'TokenBenchmark',
    pulsar: PULSAR,
    extraJars: await resolveClassPath('broker-auth-oidc', PULSAR),
    warmUpSeconds: 8,
    params: { file: [file], provider: ['beamgate', 'pulsar'], sight: ['first', 'repeat'] },
  });
  const figure = (what: string, sight: string, atLeast: number): Figure => {
    const [ours, theirs] = [scoreOf('beamgate', sight), scoreOf('pulsar', sight)];
    const detail = `${describe(ours)} and ${describe(theirs)}`;
    return { what, value: theirs.mean / ours.mean, unit: '×', target: { atLeast }, detail };
  };
  return [
    figure("Speed beside Pulsar's provider, at first sight", 'first', 1 / 1.2),
    figure("Speed beside Pulsar's provider, on a repeat", 'repeat', 10),
  ];
};

/** The sandbox's issuer would not do: Pulsar 4.0.8 demands an `nbf`, which its tokens lack. */
async function startIssuer(run: Run) {
  const port = await freePort();
  const url = `http://${LOOPBACK}:${port}`;
  const header = { alg: 'RS256', kid: 'bench' };
  const { publicKey, privateKey } = await generateKeyPair(header.alg);
  const keys = [{ ...(await exportJWK(publicKey)), ...header, use: 'sig' }];
  const server = createServer((request, response) => {
    const document = request.url === '/keys' ? { keys } : { issuer: url, jwks_uri: `${url}/keys` };
    response.setHeader('content-type', 'application/json').end(JSON.stringify(document));
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  run.defer(() => server.close());

  const sign = (sub: string) =>
    new SignJWT({ iss: url, aud: 'pulsar', sub, groups: ['team-1', 'team-2'] })
      .setProtectedHeader(header)
      .setIssuedAt()
      .setNotBefore('0s')
      .setExpirationTime('1h')
      .sign(privateKey);
  return { url, sign };
}
