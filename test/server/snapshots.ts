import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { calculateJwkThumbprint, compactVerify, decodeProtectedHeader } from 'jose';

/** What a snapshot's parts say together. */
export function joinParts(lines: string[]) {
  const parts = lines.map((line) => JSON.parse(line));
  return {
    rules: parts.find((part) => part.rules).rules,
    revocations: parts.flatMap((part) => part.revocations ?? []),
    subjects: parts.flatMap((part) => part.subjects ?? []),
    policies: parts.flatMap((part) => part.policies ?? []),
  };
}

/** Checks a snapshot as docs/reference/protocol.md says. It may leave out the parts in `held`. */
export async function verifySnapshot(text: string, token: string, held = new Map()) {
  const [, fingerprint, serviceId] = token.split('.');
  const [head, ...lines] = text.trim().split('\n');
  const read = async (jws, key) =>
    JSON.parse(Buffer.from((await compactVerify(jws, key)).payload).toString());
  const { root, certificate, typ } = decodeProtectedHeader(head);
  assert.deepEqual([typ, await calculateJwkThumbprint(root)], ['beamgate-snapshot', fingerprint]);
  const { key, certifiedAt } = await read(certificate, root);
  const payload = await read(head, key);
  assert.deepEqual([payload.format, payload.serviceId], [2, serviceId]);

  const sent = new Map(lines.map((line) => [hash('sha256', line, 'base64url'), line]));
  const parts = new Map<string, string>(
    payload.parts.map((digest) => [digest, sent.get(digest) ?? held.get(digest)]),
  );
  return { ...payload, ...joinParts([...parts.values()]), parts, certifiedAt, key };
}
