import { expectDelivery, type Harness } from '../harness.ts';

/** A producer and a consumer that pass one message after another until they are stopped. */
export async function startTraffic(h: Harness, topic: string, writer: string, reader: string) {
  const consumer = await (await h.client(reader)).subscribe(topic, reader);
  const patient = { config: { sendTimeoutMs: 0 } };
  const producer = await (await h.client(writer)).producer(topic, patient);
  let delivered = 0;
  let failure: unknown;
  let isStopping = false;
  const running = (async () => {
    for (; !isStopping; delivered++) await expectDelivery(producer, consumer);
  })().catch((error) => {
    failure = error;
  });

  return {
    producer,
    consumer,
    /** How many messages have arrived. Throws if one was refused or went missing. */
    delivered() {
      if (failure) throw failure;
      return delivered;
    },
    disconnections: () => Promise.all([producer.disconnectedAt(), consumer.disconnectedAt()]),
    async stop() {
      isStopping = true;
      await running;
    },
  };
}
