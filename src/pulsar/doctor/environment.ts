// How the scripts in Pulsar's image turn a container's variables into its settings file.

import { isAgentSetting } from '../agent-settings.ts';
import { PulsarSettings } from '../settings.ts';
import { type Installation, listed, type Trap } from './model.ts';
import type { Container } from './part.ts';

export type Environment = Pick<Container, 'variables' | 'hiddenVariables' | 'hiddenSources'>;

const ADDED = 'PULSAR_PREFIX_';
const WORKERS = 'PF_';
const WORKERS_PLUGINS = 'PF_properties_';

/** The settings that these variables give. The image's own file is taken to hold Pulsar's defaults. */
export function settingsOf(
  where: string,
  kind: Container['kind'],
  variables: ReadonlyMap<string, string>,
): PulsarSettings {
  const under = (prefix: string) =>
    [...variables]
      .filter(([name]) => name.startsWith(prefix) && !isIgnored(kind, name))
      .map(([name, value]) => [name.slice(prefix.length), value.trim()] as const);
  if (kind === 'worker') {
    const top = under(WORKERS).filter(([name]) => !name.includes('_'));
    const properties = Object.fromEntries(under(WORKERS_PLUGINS));
    return new PulsarSettings(
      where,
      JSON.stringify({ ...Object.fromEntries(top), properties }),
      'yaml',
    );
  }
  const plain = under('').filter(([name]) => /^[a-z]/.test(name));
  const lines = [...plain, ...under(ADDED)].map(([name, value]) => `${name}=${value}`);
  return new PulsarSettings(where, lines.join('\n'), 'properties');
}

export function* lostVariables({ parts }: Installation): Generator<Trap> {
  for (const { where, container } of parts) {
    if (!container) continue;
    const names = [...container.variables.keys(), ...container.hiddenVariables];
    const ignored = names.filter((name) => isIgnored(container.kind, name));
    if (ignored.length > 0) {
      yield {
        id: 'ignored-variable',
        where,
        problem: `Pulsar's image does not make a setting of ${listed(ignored)}`,
        fix:
          container.kind === 'worker'
            ? `put \`${WORKERS_PLUGINS}\` before each name, and leave out its own \`_\`, as in \`openIDIssuerGithubUrl\``
            : `put \`${ADDED}\` before each name`,
      };
    }
    const dotted = names.filter(
      (name) => name.includes('.') && isPluginSetting(name) && !ignored.includes(name),
    );
    if (dotted.length > 0) {
      yield {
        id: 'dotted-variable',
        where,
        problem: `some images' shells drop a variable with a dot in its name, such as ${listed(dotted)}`,
        fix: 'leave the dots out: `beamgateServerUrl` is `beamgate.server.url`',
      };
    }
  }
}

/** A plain variable only replaces a line of the image's file, and a worker's name is split at `_`. */
function isIgnored(kind: Container['kind'], name: string): boolean {
  if (!isPluginSetting(name)) return false;
  if (kind === 'worker') return !/^PF_properties_[^_]+$/.test(name);
  // Those that begin with `PF_` are for a worker inside it.
  return !name.startsWith(ADDED) && !name.startsWith(WORKERS);
}

/** Whether a variable is meant as a setting of ours. One such as `BEAMGATE_URL` is the CLI's. */
function isPluginSetting(variable: string): boolean {
  const name = variable.replace(/^(PULSAR_PREFIX_|PF_properties_|PF_)/, '');
  if (name === variable && name === name.toUpperCase()) return false;
  return name.startsWith('openID') || isAgentSetting(name);
}
