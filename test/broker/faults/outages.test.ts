import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { allow, attach, expectUndisturbed, mayLookUp } from '../agent-probes.ts';
import { expectRefused, useHarness } from '../harness.ts';

const HOUR_MS = 3_600_000;

const h = useHarness({
  start: false,
  settings: { 'beamgate.startup.wait.ms': HOUR_MS, 'beamgate.audit.fold.window.ms': HOUR_MS },
});

beforeAll(() => h.apply({ policies: [allow(['alice'])] }));

test('a mistyped setting stops the start-up, and is named', async () => {
  const broker = await h.addBroker({ start: false, settings: { 'beamgate.cache.dri': 'cache' } });

  await expect(broker.start()).rejects.toThrow('ended while starting');

  expect(broker.log()).toContain('Beamgate cannot start: unknown setting `beamgate.cache.dri`');
});

test('with the server down, a new broker waits for it unless it has a snapshot file', async () => {
  const file = join(h.dir, 'exported.snapshot');
  expect(await h.cli('snapshot', 'export', '--out', file)).toMatchObject({ code: 0 });
  await h.server.kill();
  await h.broker.launch();
  await expect.poll(() => h.broker.log()).toContain('Beamgate cannot sync with the server');

  // It starts later, so by the time it serves the first one would too, were it not waiting.
  const seeded = await h.addBroker({
    // Below a plain file nobody can write, not even root.
    settings: { 'beamgate.snapshot.file': file, 'beamgate.cache.dir': join(file, 'cache') },
  });

  expect(await mayLookUp(h, 'alice', 'any', seeded)).toBe(true);
  expect(await mayLookUp(h, 'bob', 'any', seeded)).toBe(false);
  await expect(fetch(h.broker.webUrl)).rejects.toThrow('fetch failed');

  await h.server.start();
  await expect.poll(() => h.audit({ user: 'bob' })).toHaveLength(1);
  await seeded.kill();
  await h.broker.ready();
  expect(await mayLookUp(h, 'alice')).toBe(true);
});

test('with the server down, a broker goes on deciding and restarts from its cache', async () => {
  await Promise.all([h.server.start(), h.broker.start()]);
  await h.apply({ policies: [allow(['carol'])] });
  const carol = await attach(await h.client('carol'), 'outage', 'carol');

  await h.server.kill();

  await expectUndisturbed(carol);
  await (await h.client('carol')).send('another', 'hello');
  await expectRefused((await h.client('alice')).send('another', 'hello'));
  for (let i = 0; i < 3; i++) await mayLookUp(h, 'carol', 'folded');
  await h.closeClients();

  await h.broker.restart();

  expect(await mayLookUp(h, 'carol')).toBe(true);
  expect(await mayLookUp(h, 'alice')).toBe(false);

  await h.server.start();
  await h.apply({ policies: [allow(['alice'])] });
  expect(await mayLookUp(h, 'alice')).toBe(true);
  // The window was open for an hour yet, so this is what the broker saved as it stopped.
  await expect
    .poll(() => h.audit({ resource: 'public/default/folded' }))
    .toMatchObject([{ count: 3 }]);
});
