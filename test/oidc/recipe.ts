import { PulsarSettings } from '../../src/pulsar/settings.ts';
import { read } from '../docs/pages.ts';

/** The first `openID` settings under a heading of the manual, for a test's own issuer if it has one. */
export function recipe(heading: string, issuer?: string, page = 'docs/guides/identity.md') {
  const [, text] =
    new RegExp(`^#+ ${heading}$.*?^\`\`\`properties\n(.*?)^\`\`\`$`, 'ms').exec(read(page)) ?? [];
  const settings = Object.fromEntries(new PulsarSettings('broker.conf', text).pluginProperties);
  if (!issuer) return settings;
  const shown = settings.openIDAllowedTokenIssuers;
  return Object.fromEntries([
    ...Object.entries(settings).map(([name, value]) => [name, value === shown ? issuer : value]),
    ['openIDRequireIssuersUseHttps', issuer.startsWith('https:')],
  ]);
}
