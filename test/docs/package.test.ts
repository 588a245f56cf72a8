import { minVersion, satisfies } from 'semver';
import { expect, test } from 'vitest';
import { read } from './pages.ts';

const { engines, version } = JSON.parse(read('package.json'));

test('every dependency supports each Node that the package does', () => {
  const oldest = engines.node.split('||').map((range) => minVersion(range));
  const { packages } = JSON.parse(read('package-lock.json'));
  const objecting = Object.keys(packages).filter((path) =>
    oldest.some((node) => !satisfies(node, packages[path].engines?.node ?? '*')),
  );
  expect(objecting).toEqual([]);
});

test("the chart, its values and the changelog have the package's version", () => {
  expect(read('deploy/chart/Chart.yaml')).toContain(
    `version: ${version}\nappVersion: ${version}\n`,
  );
  expect(read('deploy/pulsar-helm-values.yaml')).toContain(`beamgate:${version} `);
  expect(read('CHANGELOG.md')).toContain(`\n## ${version}\n`);
});
