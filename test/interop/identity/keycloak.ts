import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import { Daemon, spawnChild } from '../../../src/sandbox/child.ts';
import { DEFAULT_VERSION, findJava, freePort, LOOPBACK } from '../../../src/sandbox/index.ts';
import { once, runTool } from '../tools.ts';

const REALM = 'acme';

/** A real Keycloak on loopback. Its realm is made through the admin API, so it has every default. */
export class Keycloak extends Daemon {
  /** Of every client and every person. */
  readonly secret = randomUUID();
  readonly issuer: string;
  readonly #url: URL;
  readonly #dir: string;

  static async create(dir: string) {
    return new Keycloak(dir, await freePort());
  }

  private constructor(dir: string, port: number) {
    super('Keycloak', join(dir, 'keycloak.log'));
    this.#dir = dir;
    this.#url = new URL(`http://${LOOPBACK}:${port}`);
    this.issuer = `${this.#url}realms/${REALM}`;
  }

  override async start() {
    await super.start();
    await this.#call('POST', '', { realm: REALM, enabled: true });
  }

  /** Calls the realm's admin API. Gives the id of what it made, or else the answer. */
  admin(method: string, path: string, body?: object) {
    return this.#call(method, `/${REALM}${path}`, body);
  }

  /** Adds a client for a program, and gives the ids of the client and of its user. */
  async addProgram(clientId: string, audience?: string) {
    const client = await this.admin('POST', '/clients', {
      clientId,
      secret: this.secret,
      serviceAccountsEnabled: true,
    });
    if (audience)
      await this.addMapper(client, 'audience', { 'included.custom.audience': audience });
    const { id: user } = await this.admin('GET', `/clients/${client}/service-account-user`);
    return { client, user };
  }

  addMapper(client: string, kind: string, config: object) {
    return this.admin('POST', `/clients/${client}/protocol-mappers/models`, {
      name: kind,
      protocol: 'openid-connect',
      protocolMapper: `oidc-${kind}-mapper`,
      config: { 'access.token.claim': 'true', ...config },
    });
  }

  addPerson(username: string) {
    return this.admin('POST', '/users', {
      username,
      enabled: true,
      firstName: username,
      lastName: 'Sample',
      email: `${username}@acme.example`,
      credentials: [{ type: 'password', value: this.secret }],
    });
  }

  async giveRole(user: string, name: string) {
    const role = await this.admin('GET', `/roles/${name}`);
    await this.admin('POST', `/users/${user}/role-mappings/realm`, [role]);
  }

  /** What Pulsar's OAuth2 plugin needs. */
  credentials(clientId: string) {
    return { issuerUrl: this.issuer, audience: 'pulsar', clientId, clientSecret: this.secret };
  }

  async token(clientId: string, realm = REALM): Promise<string> {
    const response = await fetch(`${this.#url}realms/${realm}/protocol/openid-connect/token`, {
      method: 'POST',
      body: new URLSearchParams({
        grant_type: 'client_credentials',
        client_id: clientId,
        client_secret: this.secret,
      }),
    });
    if (!response.ok) throw new Error(`Keycloak gave \`${clientId}\` no token`);
    return (await response.json()).access_token;
  }

  protected async spawn() {
    const options = [`--http-host=${LOOPBACK}`, `--http-port=${this.#url.port}`, '--cache=local'];
    return spawnChild([await unpackKeycloak(this.#dir), 'start-dev', ...options], {
      PATH: process.env.PATH,
      JAVA_HOME: dirname(dirname(findJava(DEFAULT_VERSION).command)),
      JAVA_OPTS_APPEND: '-XX:TieredStopAtLevel=1',
      KC_BOOTSTRAP_ADMIN_CLIENT_ID: 'admin',
      KC_BOOTSTRAP_ADMIN_CLIENT_SECRET: this.secret,
    });
  }

  protected async isReady() {
    return Boolean(await this.token('admin', 'master'));
  }

  async #call(method: string, path: string, body?: object) {
    const response = await fetch(`${this.#url}admin/realms${path}`, {
      method,
      body: JSON.stringify(body),
      headers: {
        authorization: `Bearer ${await this.token('admin', 'master')}`,
        'content-type': 'application/json',
      },
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Keycloak answered ${method} ${path} with ${text}`);
    return response.headers.get('location')?.split('/').pop() ?? (text && JSON.parse(text));
  }
}

/** Unpacks Keycloak's own build, which Maven fetches on first use, and gives its start script. */
async function unpackKeycloak(dir: string) {
  const [artifact, version] = ['keycloak-quarkus-dist', '26.4.0'];
  const name = `${artifact}-${version}.tar.gz`;
  const cached = await once('keycloak', [name], (output) =>
    runTool(
      [
        ...['mvn', '--batch-mode', '--quiet'],
        'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy',
        `-Dartifact=org.keycloak:${artifact}:${version}:tar.gz`,
        `-DoutputDirectory=${output}`,
      ],
      'install Maven 3.8 or newer',
    ),
  );
  await runTool(
    ['tar', '-xzf', join(cached, name), '-C', dir, '--strip-components=1'],
    'install tar',
  );
  return join(dir, 'bin/kc.sh');
}
