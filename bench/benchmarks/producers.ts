import { type Java, StaticTokens } from '../../src/sandbox/index.ts';
import { type Benchmark, rounded } from '../benchmark.ts';
import { CLIENTS_PER_TOPIC, crowdUsers, gather, policiesFor } from '../crowd.ts';
import { createService, startBroker, startServer } from '../installation.ts';
import { startJava } from '../java.ts';
import { interval, mean, median } from '../statistics.ts';

/** Creating producers on a guarded broker, in turn with one that only authenticates. */
export const producers: Benchmark = async (run) => {
  const [count, policies, warmUps, pairs] = run.quick ? [200, 100, 1, 2] : [5000, 10_000, 10, 120];
  const users = crowdUsers(count);
  const [server, driver] = await Promise.all([startServer(run), startJava(run)]);
  const service = await createService(server, 'producers', policiesFor(users, policies));
  const tokens = new StaticTokens();
  const crowdAt = async (name: string, settings: Record<string, string>) => {
    const broker = await startBroker(run, name, { settings, tokens });
    return gather(driver, broker, users, count / CLIENTS_PER_TOPIC);
  };
  const [guarded, open] = await Promise.all([
    crowdAt('guarded', service.settings),
    crowdAt('open', { authorizationEnabled: 'false' }),
  ]);

  const times: { on: number; off: number }[] = [];
  for (let pair = -warmUps; pair < pairs; pair++) {
    // Each goes first in turn, since a round may pay for what the one before left behind.
    const time =
      pair % 2 === 0
        ? { on: await round(guarded), off: await round(open) }
        : { off: await round(open), on: await round(guarded) };
    if (pair >= 0) times.push(time);
  }

  const logRatios = times.map(({ on, off }) => Math.log(on / off));
  const percent = (logRatio: number) => 100 * Math.expm1(logRatio);
  const [low, high] = interval(logRatios).map((bound) => percent(bound).toFixed(1));
  const [on, off] = [median(times.map((it) => it.on)), median(times.map((it) => it.off))];
  return [
    {
      what: `Time added to creating ${rounded(count)} producers`,
      value: percent(mean(logRatios)),
      unit: '%',
      target: { atMost: 5 },
      detail: `95% interval ${low} to ${high}; ${rounded(on)} ms and ${rounded(off)} ms; ${pairs} pairs`,
    },
  ];
};

async function round(crowd: Java): Promise<number> {
  const milliseconds = await crowd.call('attachProducers').get<number>();
  await crowd.call('detach').get();
  return milliseconds;
}
