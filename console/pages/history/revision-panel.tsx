import { Button, Group, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Intent } from '../../../src/client/index.ts';
import { STEADY, service } from '../../api/client.ts';
import { useRights, useScope } from '../../api/scope.ts';
import { ChangeDialog } from '../../changes/change-dialog.tsx';
import { Diff } from '../../changes/diff.tsx';
import { Panel } from '../../ui/dialogs.tsx';
import { Facts } from '../../ui/page.tsx';
import { Pager, usePage } from '../../ui/paging.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Name, Time } from '../../ui/text.tsx';
import { Source } from '../policies/effect.tsx';

export function RevisionPanel({ revision, onClose }: { revision: number; onClose: () => unknown }) {
  const page = usePage();
  const query = useQuery({
    queryKey: ['revision', revision, page],
    queryFn: () => service.revision(revision, page),
    ...STEADY,
  });
  const [task, setTask] = useState<{ title: string; action: string; intent: Intent }>();
  const { editPolicies } = useRights();
  const isLatest = useScope().current.revision === revision;

  if (task) {
    return <ChangeDialog {...task} danger onClose={() => setTask(undefined)} onDone={onClose} />;
  }
  const rollBack = (to: number) =>
    setTask({
      title: `Bring policies, groups and policy roles back to revision ${to}?`,
      action: 'Roll back',
      intent: { to },
    });
  const undo = () =>
    setTask({
      title: `Undo revision ${revision}, and keep the later ones?`,
      action: 'Undo',
      intent: { undo: revision },
    });
  const restore = (policy: string) =>
    setTask({
      title: `Restore ${policy} as it was before revision ${revision}?`,
      action: 'Restore',
      intent: { to: revision - 1, policy },
    });
  return (
    <Panel title={`Revision ${revision}`} onClose={onClose}>
      <Loaded query={query}>
        {({ action, author, time, source, message, changes, added, changed, removed }) => (
          <>
            <Facts
              facts={{
                Action: <Name>{action}</Name>,
                By: <Name>{author}</Name>,
                Time: <Time at={time} exact />,
                Source: source && <Source source={source} />,
                Reason: message,
              }}
            />
            {editPolicies && (
              <Group gap="xs">
                <Button onClick={undo}>Undo only this</Button>
                <Button onClick={() => rollBack(revision - 1)}>Roll back to before this</Button>
                {!isLatest && <Button onClick={() => rollBack(revision)}>Roll back to this</Button>}
              </Group>
            )}
            <Stack gap="xs">
              {changes.map((change) => (
                <Stack key={`${change.kind}:${change.name}`} gap={4}>
                  <Diff change={change} />
                  {editPolicies && change.kind === 'policy' && change.before && (
                    <Button ml="auto" variant="subtle" onClick={() => restore(change.name)}>
                      Restore {change.name}
                    </Button>
                  )}
                </Stack>
              ))}
            </Stack>
            <Pager total={added + changed + removed} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}
