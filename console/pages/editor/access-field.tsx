import { Chip, Group, Input } from '@mantine/core';
import { type ReactNode, useId } from 'react';
import { ACCESS_TYPES, type Access, APPLIES_TO, withImplied } from '../../../src/policy/index.ts';
import { useRights } from '../../api/scope.ts';
import styles from './editor.module.css';

/** What a tenant's owner may not allow, since it reaches past deny policies. */
export const RESERVED: readonly Access[] = [
  'functions',
  'sources',
  'sinks',
  'admin_tenant',
  'admin',
];

interface Props {
  denies: boolean;
  onClusters: boolean;
  value: string[];
  error: ReactNode;
  onChange: (value: string[]) => void;
}

export function AccessField({ denies, onClusters, value, error, onChange }: Props) {
  const { administer } = useRights();
  const id = useId();
  const fitting = ACCESS_TYPES.filter(
    (type) =>
      APPLIES_TO[type].includes(onClusters ? 'cluster' : 'tenant') &&
      (administer || denies || !RESERVED.includes(type)),
  );
  const chosen = ACCESS_TYPES.filter((type) => value.includes(type));
  const implied = withImplied(chosen).filter((type) => !value.includes(type));
  const note = denies
    ? 'A deny policy removes only the types that it names.'
    : implied.length > 0 && `This also gives ${implied.join(', ')}.`;
  return (
    <Input.Wrapper
      id={id}
      size="xs"
      label="Access"
      labelElement="div"
      role="group"
      aria-labelledby={`${id}-label`}
      inputWrapperOrder={['label', 'input', 'error', 'description']}
      description={note}
      error={error}
    >
      <Chip.Group multiple value={value} onChange={onChange}>
        <Group gap={6} mb={6}>
          {[...new Set([...fitting, ...(denies ? ['all'] : []), ...value])].map((type) => (
            <Chip key={type} value={type} icon={null} classNames={{ label: styles.chip }}>
              {type}
            </Chip>
          ))}
        </Group>
      </Chip.Group>
    </Input.Wrapper>
  );
}
