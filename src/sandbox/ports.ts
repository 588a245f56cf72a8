import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { createServer } from 'node:net';
import { networkInterfaces } from 'node:os';

export const LOOPBACK = '127.0.0.1';

/**
 * A free loopback port. It is below the range that systems give to outgoing connections, so that
 * none of those takes it while its server starts or restarts.
 */
export async function freePort(): Promise<number> {
  const port = randomInt(15_000, 32_000);
  return (await claim(port)) && (await canBind(LOOPBACK, port)) ? port : freePort();
}

/** Holds the UDP port of that number until this process ends, so that no other sandbox picks it. */
function claim(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = createSocket('udp4').unref();
    socket.once('error', () => socket.close(() => resolve(false)));
    socket.bind(port, LOOPBACK, () => resolve(true));
  });
}

/** Whether this machine has the address, and the port, if one is given, is free on it. */
export function canBind(address: string, port = 0): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const server = createServer();
    server.once('error', (error: NodeJS.ErrnoException) =>
      error.code === 'EADDRINUSE' || port === 0 ? resolve(false) : reject(error),
    );
    server.listen(port, address, () => server.close(() => resolve(true)));
  });
}

/** What this system calls the interface that has the loopback address. */
export function loopbackInterface(): string | undefined {
  return Object.entries(networkInterfaces()).find(([, addresses]) =>
    addresses?.some(({ address }) => address === LOOPBACK),
  )?.[0];
}
