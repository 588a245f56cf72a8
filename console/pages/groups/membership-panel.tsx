import { Button, Group, Spoiler } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { ONCE, service } from '../../api/client.ts';
import { useRights } from '../../api/scope.ts';
import { ChangeDialog, Managed } from '../../changes/change-dialog.tsx';
import { Stranded } from '../../drafts/notices.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';
import { Panel } from '../../ui/dialogs.tsx';
import { counted } from '../../ui/format.ts';
import { Section } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Muted, Name } from '../../ui/text.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { ItemHistory } from '../history/item-history.tsx';
import { PolicyName } from '../policies/links.tsx';
import type { Kind } from './known-names.ts';
import { MembershipEditor, membershipDraftId } from './membership-editor.tsx';

export function MembershipPanel({
  kind,
  name,
  onClose,
}: {
  kind: Kind;
  name: string;
  onClose: () => unknown;
}) {
  const memberships = service[`${kind}s` as const];
  const query = useQuery({ queryKey: [kind, name], queryFn: () => memberships.get(name), ...ONCE });
  const [isDeleting, deletion] = useDisclosure();
  const rights = useRights();
  const mayEdit = kind === 'group' ? rights.editPolicies : rights.administer;
  const { params, select } = useUrlState();
  const steps = { opened: query.data, onDone: onClose };

  if (mayEdit && params.edit && query.data) {
    return <MembershipEditor kind={kind} {...steps} onClose={() => select({ edit: null })} />;
  }
  if (isDeleting) {
    return (
      <ChangeDialog
        title={`Delete ${kind} ${name}?`}
        action="Delete"
        danger
        intent={{ edit: { type: 'delete', kind, name } }}
        {...steps}
        onClose={deletion.close}
      />
    );
  }
  return (
    <Panel title={`${kind}:${name}`} onClose={onClose}>
      {(!mayEdit || query.isError) && <Stranded id={membershipDraftId(kind, name)} />}
      <Loaded query={query}>
        {({ value, sources }) => (
          <>
            <Managed sources={sources} />
            <Group gap="xs">
              {mayEdit && (
                <Button variant="filled" onClick={() => select({ edit: 1 })}>
                  Edit
                </Button>
              )}
              {mayEdit && (
                <Button ml="auto" c="var(--bad)" onClick={deletion.open}>
                  Delete
                </Button>
              )}
            </Group>
            <Section title={counted(value.length, 'member')}>
              {value.length > 0 && (
                <Spoiler maxHeight={320} showLabel="Show all" hideLabel="Show fewer">
                  <CodeBlock label="the members">{value.join('\n')}</CodeBlock>
                </Spoiler>
              )}
            </Section>
            <Section title="Used by">
              <Users kind={kind} name={name} />
            </Section>
            <Section title="History">
              <ItemHistory kind={kind} name={name} />
            </Section>
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** The roles and policies that name a group or a role, and so keep it from being deleted. */
function Users({ kind, name }: { kind: Kind; name: string }) {
  const query = useQuery({
    queryKey: ['uses', kind, name],
    queryFn: () => service[`${kind}s` as const].uses(name),
  });
  return (
    <Loaded query={query}>
      {(users) => (
        <Group gap="xs">
          {users.length === 0 && <Muted>No policy or policy role names it.</Muted>}
          {users.map((user) =>
            user.kind === 'policy' ? (
              <PolicyName key={user.name} name={user.name} />
            ) : (
              <Name key={`role:${user.name}`}>{`role:${user.name}`}</Name>
            ),
          )}
        </Group>
      )}
    </Loaded>
  );
}
