export const SERVER_ROLES = ['administrator', 'auditor', 'owner'] as const;

export type ServerRole = (typeof SERVER_ROLES)[number];

/** A server role, as it is given to one API token, user or token group. */
export interface RoleAssignment {
  role: ServerRole;
  /** An owner's tenants. */
  tenants?: string[];
  /** The one service in which an owner has those tenants; otherwise all. */
  service?: string;
}

export function describeAssignment({ role, tenants, service }: RoleAssignment): string {
  return `${role}${tenants ? ` of ${tenants.join(', ')}` : ''}${service ? ` in ${service}` : ''}`;
}
