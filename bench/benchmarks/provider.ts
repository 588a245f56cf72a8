import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DEFAULT_VERSION } from '../../src/sandbox/index.ts';
import { type Benchmark, type Figure, type Run, rounded } from '../benchmark.ts';
import { createService, startServer } from '../installation.ts';
import { describe, jmh, type Score } from '../java.ts';
import { CASBIN_MODEL } from '../peers/casbin.ts';
import { createWorkload, LAYOUTS, type Layout, policySetOf } from '../workload.ts';

/** The whole of the broker's call to the agent, beside Pulsar's own provider and jCasbin. */
export const provider: Benchmark = async (run) => {
  const [few, usual, many] = run.quick ? [100, 1000, 1000] : [100, 10_000, 100_000];
  const layouts = run.quick ? (['spread'] as const) : LAYOUTS;
  const cases = new Map(
    [
      { layout: 'spread' as Layout, policies: usual },
      ...layouts.flatMap((layout) => [few, many].map((policies) => ({ layout, policies }))),
    ].map((it) => [`${it.layout}-${it.policies}`, it]),
  );
  await writeCases(run, cases);

  const main = `spread-${usual}`;
  const trials = [...cases.keys()].map((name) => `beamgate:${name}`);
  const scoreOf = await jmh(run, {
    name: 'ProviderBenchmark',
    pulsar: DEFAULT_VERSION,
    warmUpSeconds: 5,
    params: {
      folder: [run.dir],
      casbinModel: [CASBIN_MODEL],
      trial: [`pulsar:${main}`, `jcasbin:${main}`, ...trials],
    },
  });

  const ours = scoreOf(`beamgate:${main}`);
  const beside = (name: string, theirs: Score, atLeast?: number): Figure => ({
    what: `Speed beside ${name}`,
    value: theirs.mean / ours.mean,
    unit: '×',
    target: atLeast === undefined ? undefined : { atLeast },
    detail: `it takes ${describe(theirs)}`,
  });
  const growth = (layout: Layout): Figure => {
    const small = scoreOf(`beamgate:${layout}-${few}`);
    const large = scoreOf(`beamgate:${layout}-${many}`);
    return {
      what: `Cost at ${rounded(many)} policies beside ${few}, ${layout}`,
      value: large.mean / small.mean,
      unit: '×',
      target: { atMost: 3 },
      detail: `${describe(large)} and ${describe(small)}`,
    };
  };
  return [
    {
      what: `A call at ${rounded(usual)} policies, audit on, cache off`,
      value: ours.mean,
      unit: 'µs',
      target: { atMost: 2 },
      detail: describe(ours),
    },
    ...layouts.map(growth),
    beside("Pulsar's own provider", scoreOf(`pulsar:${main}`), 1),
    beside('jCasbin', scoreOf(`jcasbin:${main}`)),
  ];
};

/** Has a real server sign each case's snapshot, and stops it, so that JMH has the machine. */
async function writeCases(run: Run, cases: Map<string, { layout: Layout; policies: number }>) {
  const server = await startServer(run);
  for (const [name, { layout, policies }] of cases) {
    const workload = createWorkload(policies, layout, run.quick ? 2000 : undefined);
    const service = await createService(server, name, policySetOf(workload));
    const snapshot = join(run.dir, `${name}.snapshot`);
    await writeFile(snapshot, await service.api.snapshot());
    const settings = {
      ...service.settings,
      'beamgate.snapshot.file': snapshot,
      'beamgate.decision.cache.size': '0',
      'beamgate.audit.spool.limit.bytes': String(2 ** 32),
    };
    await writeFile(join(run.dir, `${name}.json`), JSON.stringify({ ...workload, settings }));
  }
  await server.stop();
}
