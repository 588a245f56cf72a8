// Finds Pulsar's programs in Kubernetes manifests, such as the output of `helm template`.

import * as z from 'zod';
import { parseYamlDocuments, SettingsFileError } from '../settings.ts';
import { type Environment, settingsOf } from './environment.ts';
import { type Container, Part } from './part.ts';

/** By the argument of `bin/pulsar`, or by the chart's name for the component. */
const KINDS = new Map<string, Container['kind']>([
  ['broker', 'broker'],
  ['standalone', 'standalone'],
  ['proxy', 'proxy'],
  ['websocket', 'websocket'],
  ['functions-worker', 'worker'],
  ['function-worker', 'worker'],
]);
const PROGRAM = [...KINDS.keys()].join('|');
const STARTS = new RegExp(`\\bbin/pulsar\\s+(${PROGRAM})(?![\\w-])`);
const NAMED = new RegExp(`(?:^|-)(${PROGRAM})$`);
const IMAGE = /(?:^|\/)apachepulsar\/pulsar(?:-all)?:(\d+\.\d+\.\d+)(?![\w.])/;

const scalar = z
  .union([z.string(), z.number(), z.boolean(), z.null()])
  .transform((it) => String(it ?? ''));
const listOf = <T extends z.ZodType>(item: T) =>
  z
    .array(item)
    .nullish()
    .transform((it) => it ?? []);
const data = z.record(z.string(), scalar).nullish();
const reference = z.object({ name: scalar, key: scalar.optional() }).nullish();

const containerSchema = z.object({
  image: scalar.optional(),
  command: listOf(scalar),
  args: listOf(scalar),
  envFrom: listOf(
    z.object({ prefix: scalar.optional(), configMapRef: reference, secretRef: reference }),
  ),
  env: listOf(
    z.object({
      name: scalar,
      value: scalar.optional(),
      valueFrom: z.object({ configMapKeyRef: reference, secretKeyRef: reference }).nullish(),
    }),
  ),
});
const podSchema = z.object({ containers: listOf(containerSchema) });

const objectSchema = z.object({
  kind: z.string(),
  metadata: z.object({ name: scalar, namespace: scalar.optional() }),
  data,
  stringData: data,
  spec: z.object({ template: z.object({ spec: podSchema }).optional() }).nullish(),
});
const headSchema = z.looseObject({ kind: z.string(), items: listOf(z.unknown()) });
const READ = ['ConfigMap', 'Secret', 'StatefulSet', 'Deployment', 'DaemonSet'];

type Manifest = z.output<typeof objectSchema>;
type ContainerSpec = z.output<typeof containerSchema>;

export function isManifest(text: string): boolean {
  return /^apiVersion:/m.test(text) && /^kind:/m.test(text);
}

/** @throws {SettingsFileError} if they cannot be read, or hold none of Pulsar's programs */
export function partsInManifests(file: string, text: string): Part[] {
  const manifests = parseYamlDocuments(file, text).flatMap((it) => manifestsIn(file, it));
  const partOf = (name: string, kind: Container['kind'], found: Environment, image = '') => {
    const container = { ...found, kind, version: IMAGE.exec(image)?.[1] };
    return new Part(settingsOf(`${file} (${name})`, kind, found.variables), { container });
  };

  const started = manifests.flatMap(({ metadata, spec }) =>
    (spec?.template?.spec.containers ?? []).flatMap((container) => {
      const kind = kindBy(STARTS, [...container.command, ...container.args].join(' '));
      if (!kind) return [];
      const beside = manifests.filter((it) => mayShareNamespace(it.metadata, metadata));
      return partOf(metadata.name, kind, environmentOf(container, beside), container.image);
    }),
  );
  if (started.length > 0) return started;

  // As from `helm template --show-only` or `kubectl get configmap`.
  const configured = manifests.flatMap((manifest) => {
    const { name } = manifest.metadata;
    const kind = manifest.kind === 'ConfigMap' && kindBy(NAMED, name);
    const found = { variables: valuesOf(manifest), hiddenVariables: [], hiddenSources: [] };
    return kind ? partOf(name, kind, found) : [];
  });
  if (configured.length > 0) return configured;
  throw new SettingsFileError(
    `\`${file}\` holds Kubernetes manifests, but none of a Pulsar broker, proxy or worker`,
  );
}

function mayShareNamespace(one: Manifest['metadata'], other: Manifest['metadata']): boolean {
  return !one.namespace || !other.namespace || one.namespace === other.namespace;
}

function kindBy(pattern: RegExp, text: string): Container['kind'] | undefined {
  return KINDS.get(pattern.exec(text)?.[1] ?? '');
}

function manifestsIn(file: string, document: unknown): Manifest[] {
  const head = headSchema.safeParse(document).data;
  if (head?.kind === 'List') return head.items.flatMap((item) => manifestsIn(file, item));
  if (!head || !READ.includes(head.kind)) return [];
  const { data: manifest, error } = objectSchema.safeParse(document);
  if (manifest) return [manifest];
  const path = error.issues[0]?.path.join('.');
  throw new SettingsFileError(`${file}: Kubernetes would not take \`${path}\` of a ${head.kind}`);
}

/** As in Kubernetes, a later source wins, and `env` wins over all. */
function environmentOf({ envFrom, env }: ContainerSpec, manifests: Manifest[]): Environment {
  const find = (kind: string, name?: string) => {
    const found = manifests.findLast((it) => it.kind === kind && it.metadata.name === name);
    return found && valuesOf(found);
  };
  const all = new Map<string, string | undefined>();
  const hiddenSources: string[] = [];
  for (const { prefix = '', configMapRef, secretRef } of envFrom) {
    const [kind, name] = secretRef ? ['Secret', secretRef.name] : ['ConfigMap', configMapRef?.name];
    const values = find(kind, name);
    if (!values) hiddenSources.push(`${kind} ${name}`);
    for (const [key, value] of values ?? []) all.set(prefix + key, value);
  }
  for (const { name, value = '', valueFrom } of env) {
    const secret = valueFrom?.secretKeyRef;
    const from = secret ?? valueFrom?.configMapKeyRef;
    const given = valueFrom
      ? find(secret ? 'Secret' : 'ConfigMap', from?.name)?.get(from?.key ?? '')
      : value;
    // Kubernetes replaces `$(NAME)` with another variable, which is mostly a secret.
    all.set(name, /\$\(\w+\)/.test(value) ? undefined : given);
  }

  const variables = new Map<string, string>();
  const hiddenVariables: string[] = [];
  for (const [name, value] of all) {
    if (value === undefined) hiddenVariables.push(name);
    else variables.set(name, value);
  }
  return { variables, hiddenVariables, hiddenSources };
}

function valuesOf({ kind, data, stringData }: Manifest): Map<string, string> {
  const decode = (it: string) => (kind === 'Secret' ? Buffer.from(it, 'base64').toString() : it);
  const stored = Object.entries(data ?? {}).map(([name, it]) => [name, decode(it)] as const);
  return new Map([...stored, ...Object.entries(stringData ?? {})]);
}
