import { Button, Text } from '@mantine/core';
import { IconCheck } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { DEFAULT_SERVICE, serviceName } from '../../api/client.ts';
import { useRights, useScope } from '../../api/scope.ts';
import { CodeBlock } from '../../ui/code-block.tsx';
import { Prose, Status } from '../../ui/text.tsx';
import { NewAgentToken, useAgentTokens } from '../agents/tokens.tsx';
import styles from './overview.module.css';

const SERVICE = serviceName === DEFAULT_SERVICE ? '' : ` --service ${serviceName}`;

/** What a service without agents shows in place of its activity. */
export function FirstSteps() {
  const { policies, mode } = useScope().current;
  const { administer } = useRights();
  const hasToken = useAgentTokens().data?.some(({ revokedAt }) => !revokedAt) ?? false;
  return (
    <ol className={styles.steps}>
      <Step title="Say who may do what" isDone={policies > 0}>
        <Text c="dimmed">
          <Prose>
            What no policy allows is refused, so write policies first. `beamgate import` makes them
            from the grants that a cluster already has.
          </Prose>
        </Text>
        {administer && (
          <Button component={Link} to="/policies/new">
            Write a policy
          </Button>
        )}
      </Step>
      <Step title="If the cluster has traffic, begin in shadow" isDone={mode === 'shadow'}>
        <Text c="dimmed">
          Pulsar's own grants then go on deciding, and a report says which clients the policies
          would break.
        </Text>
        {administer && (
          <Button component={Link} to="/settings">
            Choose the mode
          </Button>
        )}
      </Step>
      <Step title="Give the brokers the agent" isDone={hasToken}>
        <Text c="dimmed">
          <Prose>
            This writes the JAR and a token, and prints the lines for `broker.conf`. Copy the JAR
            into each broker's `lib`.
          </Prose>
        </Text>
        <CodeBlock label="the command">{`beamgate agent setup --url ${location.origin}${SERVICE} --out /pulsar/beamgate`}</CodeBlock>
        {administer && <NewAgentToken>Or issue a token here</NewAgentToken>}
      </Step>
      <Step title="Restart a broker" isDone={false}>
        <Status tone="accent">Waiting for the first agent</Status>
        <Text c="dimmed">This page changes when it calls.</Text>
      </Step>
    </ol>
  );
}

function Step({
  title,
  isDone,
  children,
}: {
  title: string;
  isDone: boolean;
  children: ReactNode;
}) {
  return (
    <li data-done={isDone || undefined}>
      <span>{isDone && <IconCheck size={14} aria-label="Done" />}</span>
      <div>
        <h2>{title}</h2>
        {children}
      </div>
    </li>
  );
}
