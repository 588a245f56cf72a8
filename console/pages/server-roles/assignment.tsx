import { NativeSelect, Radio, Stack, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { RoleAssignment, ServerRole } from '../../../src/client/index.ts';
import { type Caller, useScope } from '../../api/scope.ts';
import { capitalized } from '../../ui/format.ts';
import { wordsIn } from '../../ui/typed-lists.ts';

const ROLES: Record<ServerRole, string> = {
  auditor: 'Reads everything, and changes nothing.',
  owner: 'Sees and changes the policies and events of some tenants.',
  administrator: 'Does everything.',
};

export function describeAssignment({ role, tenants, service }: Omit<Caller, 'name'>): string {
  return `${capitalized(role)}${tenants ? ` of ${tenants.join(', ')}` : ''}${service ? ` in ${service}` : ''}`;
}

/** What `AssignmentFields` hold. */
export function assignmentIn(field: (name: string) => string): RoleAssignment {
  return {
    role: field('role') as ServerRole,
    tenants: wordsIn(field('tenants')),
    service: field('service') || undefined,
  };
}

export function AssignmentFields({ initial }: { initial?: RoleAssignment }) {
  const [role, setRole] = useState<string>(initial?.role ?? 'auditor');
  const services = useScope().services.map(({ name }) => name);
  return (
    <>
      <Radio.Group name="role" label="Server role" size="xs" value={role} onChange={setRole}>
        <Stack gap="xs" mt={4}>
          {Object.entries(ROLES).map(([value, meaning]) => (
            <Radio key={value} value={value} label={capitalized(value)} description={meaning} />
          ))}
        </Stack>
      </Radio.Group>
      {role === 'owner' && (
        <>
          <TextInput
            name="tenants"
            label="Tenants"
            placeholder="sales, billing"
            defaultValue={initial?.tenants?.join(', ')}
            required
          />
          <NativeSelect
            name="service"
            label="Service"
            data={[
              { value: '', label: 'Every service' },
              ...new Set([...services, initial?.service ?? []].flat()),
            ]}
            defaultValue={initial?.service}
          />
        </>
      )}
    </>
  );
}
