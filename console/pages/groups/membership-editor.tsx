import { Textarea, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { Membership } from '../../../src/client/index.ts';
import {
  groupMembersSchema,
  nameSchema,
  readWith,
  roleMembersSchema,
} from '../../../src/policy/index.ts';
import { ChangeDialog } from '../../changes/change-dialog.tsx';
import { FormDialog } from '../../ui/dialogs.tsx';
import { mistakes } from '../../ui/mistake.tsx';
import type { Kind } from './known-names.ts';

const MEMBERS = {
  group: {
    schema: groupMembersSchema,
    example: 'alice\nloader-*',
    about: 'One user or pattern a line.',
  },
  role: {
    schema: roleMembersSchema,
    example: 'user:loader\ngroup:analysts\ntoken-group:platform',
    about: 'One user:, group: or token-group: subject a line.',
  },
};

interface Props {
  kind: Kind;
  opened?: Membership;
  onClose: () => unknown;
  onDone: () => unknown;
}

/** Writes a group or a role, and then shows what that would change. */
export function MembershipEditor({ kind, opened, onClose, onDone }: Props) {
  const [typedName, setName] = useState(opened?.name ?? '');
  const [text, setText] = useState(opened?.value.join('\n') ?? '');
  const [step, setStep] = useState<'writing' | 'previewing'>('writing');
  const { schema, example, about } = MEMBERS[kind];
  const lines = step === 'writing' ? [] : text.split('\n').filter((line) => line.trim());
  const [name, members] = [readWith(nameSchema, typedName), readWith(schema, lines)];
  const edit = (set: (value: string) => void) => (event: { target: { value: string } }) => {
    set(event.target.value);
    setStep('writing');
  };

  if (step === 'previewing' && name.value && members.value) {
    const type = opened ? 'replace' : 'create';
    return (
      <ChangeDialog
        title={`Save ${kind} ${name.value}?`}
        action="Save"
        intent={{ edit: { type, kind, name: name.value, value: members.value } }}
        opened={opened}
        onClose={() => setStep('writing')}
        onDone={onDone}
      />
    );
  }
  return (
    <FormDialog
      title={opened ? `Edit ${kind} ${opened.name}` : `New ${kind}`}
      action="Preview and save"
      submit={async () => {}}
      onClose={onClose}
      onDone={() => setStep('previewing')}
    >
      {!opened && (
        <TextInput
          label="Name"
          classNames={{ input: 'mono' }}
          data-autofocus
          value={typedName}
          error={step !== 'writing' && mistakes(name.problems)}
          onChange={edit(setName)}
        />
      )}
      <Textarea
        label="Members"
        description={about}
        placeholder={example}
        classNames={{ input: 'mono' }}
        rows={12}
        data-autofocus
        value={text}
        error={mistakes(members.problems)}
        onChange={edit(setText)}
      />
    </FormDialog>
  );
}
