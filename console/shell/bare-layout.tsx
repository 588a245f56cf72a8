import { Stack, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import logo from '../theme/logo.svg';
import styles from './bare-layout.module.css';

/** A page with no navigation around it. */
export function BareLayout({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className={styles.layout}>
      <title>{title}</title>
      <Stack>
        <Stack align="center" gap="sm" mb="xs">
          <img src={logo} alt="" width={40} height={40} />
          <Title fz="lg">{title}</Title>
        </Stack>
        {children}
      </Stack>
    </main>
  );
}
