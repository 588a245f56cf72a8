// What docs/guides/recipes.md and docs/reference/compatibility.md say of Pulsar's Java, Python and Go clients.
import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, test } from 'vitest';
import { allow, attachedTo } from '../broker/agent-probes.ts';
import { expectRefused, useHarness } from '../broker/harness.ts';
import { proveSmallest, recipe } from '../broker/paths/recipes.ts';
import { goProgram, pythonProgram } from './programs/build.ts';
import { type Program, startProgram } from './programs/program.ts';

const h = useHarness({ settings: { brokerDeleteInactiveTopicsEnabled: false } });

const PLACED = 'sales/orders/placed';
const [PLAIN, WIDE] = ['sales/orders/shipped', 'sales/orders/shipped-in-parts'];

const CLIENTS = [
  { name: 'python', command: await pythonProgram(), readable: [PLAIN, WIDE] },
  { name: 'go', command: await goProgram(), readable: [PLAIN, `${WIDE}-partition-0`] },
];

beforeAll(async () => {
  await h.namespace('sales/orders');
  await h.root.call('topics.createPartitionedTopic', WIDE, 2);
  for (const topic of [PLAIN, `${WIDE}-partition-0`]) {
    await h.subscription(topic, 'retained');
    await (await h.client('broker')).send(topic, 'parcel');
  }
});

/** A client that is between two attempts to attach times out, so this asks again. */
async function expectDelivery(producer: Program, consumer: Program) {
  const [text, patience] = [randomUUID(), { timeout: 120_000 }];
  await expect.poll(() => producer('send', text), patience).toBe('');
  await expect.poll(() => consumer('receive'), patience).toBe(text);
}

describe.for(CLIENTS)('the $name client', ({ name, command, readable }) => {
  const start = (user: string) => startProgram(h, command, user);

  test('produces and consumes', () =>
    proveSmallest(h, recipe('Produce and consume'), async () => {
      const [shop, billing] = [await start('shop'), await start('billing')];
      await billing('subscribe', PLACED, `billing-${randomUUID()}`);
      await shop('produce', PLACED);
      await expectDelivery(shop, billing);
    }));

  test('reads, with and without a prefix', async () => {
    const dashboard = await start('dashboard');
    const read = async (...prefix: string[]) => {
      for (const topic of readable)
        expect(await dashboard('read', topic, ...prefix)).toBe('parcel');
    };
    await proveSmallest(h, recipe('Readers in Python and Go'), () => read());
    await expectRefused(read('dashboard'));
    await proveSmallest(h, recipe('Readers with a prefix'), () => read('dashboard'));
    await expectRefused(read());
  });

  test('after a cut-off', async () => {
    const topic = `public/default/${name}`;
    await h.apply({ policies: [allow([`${name}-writer`, `${name}-reader`])] });
    const [writer, reader] = [await start(`${name}-writer`), await start(`${name}-reader`)];
    await writer('produce', topic);
    await reader('subscribe', topic, 'own');
    await expectDelivery(writer, reader);

    const revision = await h.apply({ policies: [] });
    expect(await attachedTo(h, topic)).toBe(0);
    await (await h.client('broker')).send(topic, 'meanwhile');
    for (const user of [`${name}-writer`, `${name}-reader`]) {
      await expect
        .poll(() => h.audit({ user, kind: 'access', outcome: 'refused' }))
        .toContainEqual(expect.objectContaining({ revision }));
    }
    await expect(writer('send', 'lost')).rejects.toThrow(/timeout/i);
    await expect(reader('receive')).rejects.toThrow(name === 'go' ? /closed/i : /timeout/i);

    await h.apply({ policies: [allow([`${name}-writer`, `${name}-reader`])] });
    if (name === 'go') {
      await expect(reader('receive')).rejects.toThrow(/closed/i);
      await reader('subscribe', topic, 'own');
    }
    await expect.poll(() => reader('receive'), { timeout: 120_000 }).toBe('meanwhile');
    await expectDelivery(writer, reader);
  });
});

describe('the Java client', () => {
  test('reads with a prefix', async () => {
    const read = async (config: object) => {
      for (const topic of [PLAIN, WIDE]) {
        const reader = await (await h.client('dashboard')).reader(topic, { config });
        expect(await reader.receive()).toMatchObject({ text: 'parcel' });
      }
    };
    await proveSmallest(h, recipe('Readers with a prefix'), () =>
      read({ subscriptionRolePrefix: 'dashboard' }),
    );
    await expectRefused(read({}));
  });

  test('after a cut-off', async () => {
    const topic = 'public/default/java';
    await h.apply({ policies: [allow(['java'])] });
    const client = await h.client('java');
    const producer = await client.producer(topic, { config: { sendTimeoutMs: 3000 } });
    const consumer = await client.subscribe(topic, 'own');

    await h.apply({ policies: [] });
    await (await h.client('broker')).send(topic, 'meanwhile');
    await expect(producer.send('lost')).rejects.toThrow('TimeoutException');
    expect(await consumer.receive(1000)).toBeUndefined();

    await h.apply({ policies: [allow(['java'])] });
    expect(await consumer.receive()).toMatchObject({ text: 'meanwhile' });
    await expect.poll(() => producer.connected()).toBe(true);
    await producer.send('again');
    expect(await consumer.receive()).toMatchObject({ text: 'again' });
  });
});
