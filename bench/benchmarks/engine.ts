import assert from 'node:assert/strict';
import { compile, Engine } from 'beamgate/policy';
import { type Benchmark, type Figure, rounded } from '../benchmark.ts';
import { casbin } from '../peers/casbin.ts';
import { cedar } from '../peers/cedar.ts';
import type { Peer } from '../peers/peer.ts';
import { median } from '../statistics.ts';
import { createWorkload, policySetOf, requestOf, type Workload } from '../workload.ts';

const BATCH = 500;

const beamgate: Peer = async (workload) => {
  const engine = new Engine(compile(policySetOf(workload)));
  return (request) => engine.decide(requestOf(request)).allowed;
};

/** The TypeScript engine beside Casbin and Cedar. They take turns, and must agree. */
export const engine: Benchmark = async ({ quick }) => {
  const [policies, requests, rounds] = quick ? [1000, 2000, 3] : [10_000, 20_000, 5];
  const workload = createWorkload(policies, 'spread', requests);
  const entrants = await Promise.all(
    Object.entries({ beamgate, casbin, cedar }).map(async ([name, load]) => ({
      name,
      decide: await load(workload),
      passes: [] as number[],
    })),
  );
  for (let round = 0; round < rounds; round++) {
    for (const entrant of entrants) entrant.passes.push(pass(entrant, workload));
  }

  const [ours = 0, byCasbin = 0, byCedar = 0] = entrants.map(({ passes }) => median(passes));
  const beside = (name: string, theirs: number): Figure => ({
    what: `Speed beside ${name}`,
    value: theirs / ours,
    unit: '×',
    detail: `it takes ${rounded(theirs)} µs`,
  });
  return [
    { what: `A decision at ${rounded(policies)} policies`, value: ours, unit: 'µs' },
    beside('Casbin', byCasbin),
    beside('Cedar', byCedar),
  ];
};

/** Asks every request once, and gives the mean in microseconds. */
function pass(
  { name, decide }: { name: string; decide: Awaited<ReturnType<Peer>> },
  { requests }: Workload,
): number {
  let milliseconds = 0;
  for (let first = 0; first < requests.length; first += BATCH) {
    // Copies, since V8 remembers the hash of a string that it has looked up.
    const batch = structuredClone(requests.slice(first, first + BATCH));
    const start = performance.now();
    const wrong = batch.find((request) => decide(request) !== request.allowed);
    milliseconds += performance.now() - start;
    assert(!wrong, `${name} disagrees on ${JSON.stringify(wrong)}`);
  }
  return (milliseconds * 1000) / requests.length;
}
