import {
  type Icon,
  IconBan,
  IconBuilding,
  IconChecklist,
  IconClipboardText,
  IconGitCompare,
  IconHelpHexagon,
  IconHistory,
  IconInbox,
  IconKey,
  IconLayoutDashboard,
  IconListSearch,
  IconServer,
  IconSettings,
  IconShieldCheck,
  IconStack2,
  IconUsersGroup,
  IconWebhook,
} from '@tabler/icons-react';
import { useRights } from '../api/scope.ts';

export interface Place {
  name: string;
  path: string;
  icon: Icon;
  /** Whether a tenant's owner gets it too. */
  owners?: true;
}

const PLACES: Record<string, Place[]> = {
  '': [{ name: 'Overview', path: '/', icon: IconLayoutDashboard, owners: true }],
  Access: [
    { name: 'Policies', path: '/policies', icon: IconShieldCheck, owners: true },
    { name: 'Requests', path: '/requests', icon: IconInbox, owners: true },
    { name: 'Groups and policy roles', path: '/groups', icon: IconUsersGroup, owners: true },
    { name: 'Revocations', path: '/revocations', icon: IconBan },
    { name: 'History', path: '/history', icon: IconHistory, owners: true },
  ],
  Understand: [
    { name: 'Audit', path: '/audit', icon: IconListSearch, owners: true },
    { name: 'Why', path: '/why', icon: IconHelpHexagon, owners: true },
    { name: 'Access review', path: '/review', icon: IconChecklist, owners: true },
    { name: 'Shadow report', path: '/shadow', icon: IconGitCompare, owners: true },
  ],
  Operate: [
    { name: 'Tenants', path: '/tenants', icon: IconBuilding },
    { name: 'Agents', path: '/agents', icon: IconServer },
    { name: 'Settings', path: '/settings', icon: IconSettings },
  ],
  Server: [
    { name: 'Services', path: '/services', icon: IconStack2 },
    { name: 'Members and tokens', path: '/members', icon: IconKey },
    { name: 'Webhooks', path: '/webhooks', icon: IconWebhook },
    { name: 'Administrative changes', path: '/journal', icon: IconClipboardText },
  ],
};

/** The pages that are open to the caller, under their headings. */
export function usePlaces(): { heading: string; places: Place[] }[] {
  const { seeAll } = useRights();
  return Object.entries(PLACES)
    .map(([heading, all]) => ({ heading, places: all.filter(({ owners }) => seeAll || owners) }))
    .filter(({ places }) => places.length > 0);
}
