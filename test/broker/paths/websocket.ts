import { on } from 'node:events';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import type { Harness } from '../harness.ts';

/** Opens a socket under `/ws/v2/`. A refused upgrade rejects as `expectRefused` expects. */
export async function openSocket(h: Harness, role: string, path: string, url = h.broker.webUrl) {
  const socket = new WebSocket(`${url}/ws/v2/${path}`, {
    headers: { authorization: `Bearer ${await h.broker.tokens.mint(role)}` },
  });
  await new Promise((resolve, reject) => {
    socket.once('open', resolve).once('error', reject);
    socket.once('unexpected-response', (request, { statusCode }) => {
      // 401 is the broker's refusal of the service's own role, and 403 the service's of its user.
      const refused = statusCode === 401 || statusCode === 403;
      reject(Object.assign(new Error(`HTTP ${statusCode}`), { refused }));
      request.destroy();
    });
  });
  onTestFinished(() => socket.terminate());
  const frames = on(socket, 'message');
  const next = async () => JSON.parse((await frames.next()).value[0]);
  return {
    /** Gives the broker's verdict, which is `ok` for a stored message. */
    async send(text: string): Promise<string> {
      socket.send(JSON.stringify({ payload: Buffer.from(text).toString('base64') }));
      return (await next()).result;
    },
    receive: async () => Buffer.from((await next()).payload, 'base64').toString(),
  };
}
