import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'scripts/vitest-setup.js',
    // A file may run a server, two brokers, a proxy and a client.
    maxWorkers: Math.max(2, Math.floor(availableParallelism() / 2)),
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/broker/**', 'test/upgrade/live.test.ts'],
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 30_000 } },
        },
      },
      {
        test: {
          name: 'broker',
          include: process.env.BEAMGATE_RELEASED
            ? ['test/upgrade/live.test.ts']
            : ['test/broker/**/*.test.ts'],
          env: { BEAMGATE_ARCHIVE_CLASSES: '1' },
          testTimeout: 180_000,
          hookTimeout: 600_000,
          expect: { poll: { timeout: 60_000, interval: 100 } },
        },
      },
    ],
  },
});
