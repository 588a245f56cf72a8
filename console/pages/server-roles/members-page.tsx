import { Text } from '@mantine/core';
import { IconUsers } from '@tabler/icons-react';
import type { Member } from '../../../src/client/index.ts';
import { api } from '../../api/client.ts';
import { useRights } from '../../api/scope.ts';
import { Opener, RowAction } from '../../ui/dialogs.tsx';
import { Page, Section } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { Name, Time } from '../../ui/text.tsx';
import { ApiTokens } from './api-tokens.tsx';
import { describeAssignment } from './assignment.tsx';
import { OwnAccess } from './consent.tsx';
import { MemberDialog, useMembers } from './member-dialog.tsx';

const COLUMNS: Column<Member>[] = [
  { title: 'Name', width: '26%', cell: ({ name }) => <Name>{name}</Name> },
  { title: 'Role', cell: describeAssignment },
  { title: 'Given by', width: '18%', cell: ({ createdBy }) => <Name>{createdBy}</Name> },
  { title: 'Given', width: 100, cell: ({ createdAt }) => <Time at={createdAt} /> },
];

const ACTIONS: Column<Member> = {
  title: 'Actions',
  width: 156,
  kind: 'actions',
  cell: (member) => (
    <>
      <Opener
        size="compact-xs"
        aria-label={`Change ${member.name}`}
        dialog={(close) => <MemberDialog member={member} onClose={close} />}
      >
        Change
      </Opener>
      <RowAction action="Remove" name={member.name} submit={() => api.members.remove(member.name)}>
        <Text>The server role is taken away at once, from open sessions too.</Text>
        {member.yours && <OwnAccess />}
      </RowAction>
    </>
  ),
};

export function MembersPage() {
  const { administer } = useRights();
  const query = useMembers();
  return (
    <Page
      title="Members and tokens"
      about="Who may use this server. It gives them nothing in Pulsar."
    >
      <Section
        title="Members"
        about="People and programs that sign in through the identity provider."
        actions={
          administer && (
            <Opener dialog={(close) => <MemberDialog onClose={close} />}>New member</Opener>
          )
        }
      >
        <Loaded query={query}>
          {(members) => (
            <Table
              label="Members"
              columns={[...COLUMNS, administer && ACTIONS]}
              rows={members}
              keyOf={({ name }) => name}
              empty={
                <Empty icon={IconUsers} title="No members yet">
                  Give a role to a user, or to a group that the identity provider names.
                </Empty>
              }
            />
          )}
        </Loaded>
      </Section>
      <ApiTokens />
    </Page>
  );
}
