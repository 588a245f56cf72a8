import { createPrivateKey, X509Certificate } from 'node:crypto';
import { watchFile } from 'node:fs';
import type { Logger } from 'pino';
import type { Certificate } from '../server/app.ts';
import { Failure } from './failure.ts';
import { readText } from './files.ts';

/** Polled, since Kubernetes renews a secret by moving a link, which no file event reports. */
const WATCHING = { persistent: false, interval: 2000 };

/** The server's certificate and key, if it is to serve HTTPS. */
export function certificateFiles({ tlsCert, tlsKey }: { tlsCert?: string; tlsKey?: string }) {
  if (!tlsCert && !tlsKey) return undefined;
  if (!tlsCert || !tlsKey) throw new Failure('`--tls-cert` and `--tls-key` go together');
  const read = (): Certificate => {
    const pair = { cert: readText(tlsCert), key: readText(tlsKey) };
    const fault = faultOf(pair);
    if (fault)
      throw new Failure(`cannot serve HTTPS with \`${tlsCert}\` and \`${tlsKey}\`: ${fault}`);
    return pair;
  };
  return {
    read,
    /** Passes each renewal on. With an expired certificate, no broker would get a revocation. */
    follow(use: (renewed: Certificate) => void, log: Logger): void {
      const renew = () => {
        try {
          use(read());
          log.info('serving the renewed certificate');
        } catch (error) {
          log.warn({ err: error }, 'cannot use the changed certificate, so the last one stays');
        }
      };
      for (const file of [tlsCert, tlsKey]) watchFile(file, WATCHING, renew);
    },
  };
}

/** The server itself would take an empty file, and then fail every handshake. */
function faultOf({ cert, key }: Certificate): string | undefined {
  try {
    const fits = new X509Certificate(cert).checkPrivateKey(createPrivateKey(key));
    return fits ? undefined : 'the key is not that of the certificate';
  } catch {
    return 'they must hold a certificate and a key with no passphrase, both in PEM';
  }
}
