import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { formatPolicySet } from 'beamgate/policy';
import { cliScript } from '../../src/sandbox/artifacts.ts';
import { type Benchmark, rounded } from '../benchmark.ts';
import { median, timed } from '../statistics.ts';

const SMALL_FILE = formatPolicySet({
  groups: { analysts: ['alice', 'carol'] },
  roles: {},
  policies: Array.from({ length: 10 }, (_, index) => ({
    name: `analysts-write-${index}`,
    allow: ['produce'],
    subjects: ['group:analysts'],
    resources: [`sales/region-${index}/orders-*`],
  })),
});

/** `beamgate check -f` from start to exit, in turn with a `node` that runs an empty file. */
export const check: Benchmark = async ({ dir, quick }) => {
  const [file, empty] = [join(dir, 'policies.yaml'), join(dir, 'empty.js')];
  await writeFile(file, SMALL_FILE);
  await writeFile(empty, '');
  const question = '--user alice --access produce --resource sales/region-1/orders-eu'.split(' ');

  const checks: number[] = [];
  const empties: number[] = [];
  for (let left = quick ? 5 : 40; left > 0; left--) {
    checks.push(await timed(() => node(cliScript(), 'check', '-f', file, ...question)));
    empties.push(await timed(() => node(empty)));
  }
  return [
    {
      what: '`check -f` beside an empty `node`',
      value: median(checks) / median(empties),
      unit: '×',
      target: { atMost: 5 },
      detail: `${rounded(median(checks))} ms and ${rounded(median(empties))} ms`,
    },
  ];
};

function node(...args: string[]): void {
  // Extra certificates would slow both alike, and flatter the ratio.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  const { status, stderr } = spawnSync(process.execPath, args, { env, encoding: 'utf8' });
  assert.equal(status, 0, stderr);
}
