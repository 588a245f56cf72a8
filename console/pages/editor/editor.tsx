import { Button, Group, SegmentedControl, Stack, Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useNavigate } from 'react-router';
import type { Policy, PolicyItem } from '../../../src/client/index.ts';
import { formatPolicy, type KnownNames, parsePolicy } from '../../../src/policy/index.ts';
import { ChangeDialog, Managed } from '../../changes/change-dialog.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';
import { mistakes } from '../../ui/mistake.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useKnownNames } from '../groups/known-names.ts';
import { policyLink } from '../policies/links.tsx';
import styles from './editor.module.css';
import { check, draftOf, type Fields, fieldsOf } from './fields.ts';
import { PolicyForm } from './policy-form.tsx';
import { SAVED, UnsavedGuard } from './unsaved-guard.tsx';

interface Props {
  initial: Partial<Policy>;
  /** The stored policy that this replaces. */
  opened?: PolicyItem;
  /** Shown above the form, whose content it may replace. */
  lead?: (fields: Fields, replace: (policy: Policy) => void) => ReactNode;
}

/** Edits one policy, as a form or as YAML. */
export function Editor(props: Props) {
  return <Loaded query={useKnownNames()}>{(known) => <Editing {...props} known={known} />}</Loaded>;
}

function Editing({ initial, opened, lead, known }: Props & { known: KnownNames }) {
  const [fields, setFields] = useState(fieldsOf(initial));
  /** While the YAML view is open, its text counts and the fields do not. */
  const [yaml, setYaml] = useState<string>();
  const [wasTried, setTried] = useState(false);
  const [proposed, propose] = useState<Policy>();
  const navigate = useNavigate();

  const draft = draftOf(fields);
  const asYaml = formatPolicy(draft);
  const reading = yaml === undefined || yaml === asYaml ? { value: draft } : parsePolicy(yaml);
  const { policy, problems } = reading.value
    ? check(reading.value, known)
    : { ...reading, policy: undefined };

  function show(view: string) {
    if (view === 'YAML') return setYaml(asYaml);
    if (!reading.value) return setTried(true);
    setFields(fieldsOf(reading.value));
    setYaml(undefined);
  }

  function replace(other: Policy) {
    setFields(fieldsOf(other));
    setYaml(undefined);
  }

  return (
    <>
      {lead?.(fields, replace)}
      {opened && <Managed sources={opened.sources} />}
      <form
        className={styles.editor}
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          setTried(true);
          propose(policy);
          const form = event.currentTarget;
          requestAnimationFrame(() =>
            form.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(),
          );
        }}
      >
        <Stack gap="lg">
          <SegmentedControl
            aria-label="View"
            w="fit-content"
            data={['Form', 'YAML']}
            value={yaml === undefined ? 'Form' : 'YAML'}
            onChange={show}
          />
          {yaml === undefined ? (
            <PolicyForm {...{ fields, problems, wasTried, known }} onChange={setFields} />
          ) : (
            <Textarea
              aria-label="The policy as YAML"
              classNames={{ input: 'mono' }}
              rows={18}
              resize="vertical"
              value={yaml}
              error={mistakes(problems)}
              onChange={({ target }) => setYaml(target.value)}
            />
          )}
        </Stack>
        <Stack className={styles.aside} gap="sm">
          <CodeBlock label="the policy as YAML">
            {policy ? formatPolicy(policy) : (yaml ?? asYaml)}
          </CodeBlock>
          <Group gap="xs">
            <Button type="submit" variant="filled">
              Preview and save
            </Button>
            <Button onClick={() => navigate(opened ? policyLink(opened.name) : '/policies')}>
              Cancel
            </Button>
          </Group>
        </Stack>
      </form>
      <UnsavedGuard isDirty={(yaml ?? asYaml) !== formatPolicy(draftOf(fieldsOf(initial)))} />
      {proposed && (
        <ChangeDialog
          title={`Save ${proposed.name}?`}
          action="Save"
          intent={{
            edit: {
              type: opened ? 'replace' : 'create',
              kind: 'policy',
              name: (opened ?? proposed).name,
              value: proposed,
            },
          }}
          opened={opened}
          onClose={() => propose(undefined)}
          onDone={() => navigate(policyLink(proposed.name), SAVED)}
        />
      )}
    </>
  );
}
