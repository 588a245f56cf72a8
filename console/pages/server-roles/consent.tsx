import { Checkbox } from '@mantine/core';
import type { ReactNode } from 'react';
import { Notice } from '../../ui/states.tsx';

/** A warning that keeps its form from being sent until `label` is ticked. */
export function Consent({ label, children }: { label: string; children: ReactNode }) {
  return (
    <>
      <Notice tone="warn">{children}</Notice>
      <Checkbox color="red" required label={label} />
    </>
  );
}

/** For a change to the member or the token by which the caller is signed in. */
export function OwnAccess() {
  return (
    <Consent label="I understand that I may lose my own access">
      This decides your own server role. If you lose it, only another administrator can give it
      back.
    </Consent>
  );
}
