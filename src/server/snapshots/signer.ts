import { createPublicKey, type KeyObject } from 'node:crypto';
import { CompactSign, calculateJwkThumbprint } from 'jose';
import type { Keys } from '../../store/keys.ts';

/** The server's keys as they stand, ready to sign snapshots. */
export interface Signer {
  /** The root key's thumbprint, which agent tokens carry. */
  fingerprint: string;
  certifiedAt: number;
  /** Gives a snapshot's head, as a compact JWS. */
  sign(payload: object): Promise<string>;
}

export async function loadSigner(keys: Keys): Promise<Signer> {
  const { key: rootKey } = await keys.get('root');
  const { key, createdAt: certifiedAt } = await keys.get('signing');
  const root = publicJwk(rootKey);
  const certified = { key: publicJwk(key), certifiedAt };
  const certificate = await sign({ typ: 'beamgate-key' }, certified, rootKey);
  return {
    fingerprint: await calculateJwkThumbprint(root),
    certifiedAt,
    sign: (payload) => sign({ typ: 'beamgate-snapshot', root, certificate }, payload, key),
  };
}

function publicJwk(key: KeyObject) {
  return createPublicKey(key).export({ format: 'jwk' });
}

function sign(header: object, payload: object, key: KeyObject): Promise<string> {
  return new CompactSign(Buffer.from(JSON.stringify(payload)))
    .setProtectedHeader({ alg: 'EdDSA', ...header })
    .sign(key);
}
