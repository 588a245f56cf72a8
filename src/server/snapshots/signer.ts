import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { CompactSign, calculateJwkThumbprint } from 'jose';
import type { KeyRow, Keys } from '../../store/keys.ts';

/** The server's keys as they stand, ready to sign snapshots. */
export interface Signer {
  /** The root key's thumbprint, which agent tokens carry. */
  fingerprint: string;
  certifiedAt: number;
  /** Gives a snapshot's head, as a compact JWS. */
  sign(payload: object): Promise<string>;
}

/** Gives the signer for the keys in the database, which another server may replace at any time. */
export function signerSource(keys: Keys): () => Promise<Signer> {
  let last: { privateKey: string; signer: Signer } | undefined;
  return async () => {
    const signing = await keys.get('signing');
    if (last?.privateKey !== signing.privateKey) {
      const signer = await createSigner(await keys.get('root'), signing);
      last = { privateKey: signing.privateKey, signer };
    }
    return last.signer;
  };
}

async function createSigner(rootRow: KeyRow, signing: KeyRow): Promise<Signer> {
  const rootKey = createPrivateKey(rootRow.privateKey);
  const key = createPrivateKey(signing.privateKey);
  const certifiedAt = signing.createdAt;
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
