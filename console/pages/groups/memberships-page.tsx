import { Button } from '@mantine/core';
import { IconPlus, IconUsersGroup } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ListedMembership } from '../../../src/client/index.ts';
import { service } from '../../api/client.ts';
import { useRights } from '../../api/scope.ts';
import { Stranded } from '../../drafts/notices.tsx';
import { capitalized, number } from '../../ui/format.ts';
import { Page } from '../../ui/page.tsx';
import { List } from '../../ui/paging.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import type { Column } from '../../ui/table.tsx';
import { Name, Names, Prose, Time } from '../../ui/text.tsx';
import { useUrlState } from '../../ui/url-state.ts';
import { Source } from '../policies/effect.tsx';
import type { Kind } from './known-names.ts';
import { MembershipEditor, membershipDraftId } from './membership-editor.tsx';
import { MembershipPanel } from './membership-panel.tsx';

const COLUMNS: Column<ListedMembership>[] = [
  { title: 'Name', width: '24%', cell: ({ name }) => <Name>{name}</Name> },
  { title: 'Size', width: 80, kind: 'number', cell: ({ value = [] }) => number(value.length) },
  { title: 'Members', cell: ({ value }) => <Names names={value} shown={4} /> },
  { title: 'Tenant', width: 110, cell: ({ tenant }) => <Name>{tenant}</Name> },
  { title: 'Source', width: 130, cell: ({ sources }) => <Source source={sources?.join(', ')} /> },
  { title: 'Changed', width: 90, kind: 'number', cell: (item) => <Time at={item.updatedAt} /> },
];

const ABOUT = {
  group: 'A group lists users, so that a policy can name them all as `group:NAME`.',
  role: 'A policy role gathers users, groups and token groups, so that a policy can name them all as `role:NAME`.',
};

export function MembershipsPage({ kind }: { kind: Kind }) {
  const { params, linkWith, select } = useUrlState();
  const query = useQuery({
    queryKey: ['memberships', kind],
    queryFn: service[`${kind}s` as const].list,
  });
  const { editPolicies, seeAll, administer } = useRights();
  const mayEdit = kind === 'group' ? editPolicies : administer;
  const selected = params[kind];
  const close = () => select({ [kind]: null, edit: null });
  return (
    <Page
      title="Groups and policy roles"
      about={`${seeAll ? "Beamgate's own memberships" : "Your tenants' own groups"}. The groups in a client's token need no entry here.`}
      tabs={seeAll ? { Groups: '/groups', 'Policy roles': '/groups/roles' } : undefined}
      actions={
        mayEdit && (
          <Button
            variant="filled"
            leftSection={<IconPlus size={14} />}
            onClick={() => select({ edit: 1 })}
          >
            New {kind}
          </Button>
        )
      }
    >
      {!mayEdit && <Stranded id={membershipDraftId(kind)} />}
      <Loaded query={query}>
        {(rows) => (
          <List
            label={capitalized(`${kind}s`)}
            columns={COLUMNS.filter(({ title }) => kind === 'group' || title !== 'Tenant')}
            // Of shared groups, an owner knows only the names.
            rows={rows.filter(({ value }) => value)}
            keyOf={({ name }) => name}
            textOf={({ name, value = [] }) => [name, ...value]}
            linkOf={({ name }) => linkWith({ [kind]: name, edit: null })}
            empty={
              <Empty icon={IconUsersGroup} title={`No ${kind}s yet`}>
                <Prose>{ABOUT[kind]}</Prose>
              </Empty>
            }
          />
        )}
      </Loaded>
      {selected && <MembershipPanel key={selected} kind={kind} name={selected} onClose={close} />}
      {mayEdit && params.edit && !selected && (
        <MembershipEditor kind={kind} onClose={close} onDone={close} />
      )}
    </Page>
  );
}
