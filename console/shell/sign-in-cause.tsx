import type { SignInError } from '../../src/client/index.ts';
import { lastSession } from '../api/session.ts';
import { Notice } from '../ui/states.tsx';
import { Name } from '../ui/text.tsx';

const NO_ROLE = 'You have no server role. Once an administrator gives you one, sign in again.';

const ERRORS = new Map<unknown, string>(
  Object.entries({
    unreachable: 'The identity provider cannot be reached. An API token still works.',
    failed: "Single sign-on failed. Try again; the server's log says why.",
    'no-role': NO_ROLE,
    'too-many': 'Too many sign-ins from your address have failed. Try again in a minute.',
  } satisfies Record<SignInError, string>),
);

interface Props {
  /** The error with which single sign-on sent the browser back. */
  turnedBack: string | null;
  withoutRole?: string;
}

/** Says why the sign-in page has appeared, unless this is a first visit. */
export function SignInCause({ turnedBack, withoutRole }: Props) {
  const error = ERRORS.get(turnedBack) ?? (withoutRole && NO_ROLE);
  if (error === NO_ROLE && withoutRole) {
    return (
      <Notice tone="bad">
        You signed in as <Name>{withoutRole}</Name>. {error}
      </Notice>
    );
  }
  if (error) return <Notice tone="bad">{error}</Notice>;
  if (lastSession.get() === 'closed') return <Notice>You have signed out.</Notice>;
  if (lastSession.get() === 'none') return null;
  return (
    <Notice tone="warn" title="Your session has ended">
      It ran out of time, its token stopped working, or somebody ended it. Sign in again in this tab
      to go on where you were.
    </Notice>
  );
}
