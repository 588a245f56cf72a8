import { expect, test } from 'vitest';
import { parseOidcSettings } from '../../src/oidc/index.ts';
import { PulsarSettings } from '../../src/pulsar/settings.ts';
import { blocksOf } from '../docs/pages.ts';

test('a broker would start with each recipe in docs/guides/identity.md', () => {
  const recipes = blocksOf('docs/guides/identity.md').filter(
    ({ language, text }) => language === 'properties' && text.includes('openID'),
  );
  const issuers = recipes.map(
    ({ text }) =>
      parseOidcSettings(new PulsarSettings('broker.conf', text).pluginProperties).issuers.size,
  );
  expect(issuers).toEqual(Array(10).fill(1));
});
