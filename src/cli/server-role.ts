import { type Command, Option } from 'commander';
import { SERVER_ROLES } from '../changes/index.ts';
import type { RoleAssignment, ServerRole } from '../client/index.ts';
import { repeated } from './options.ts';

/** The options that `assignmentOptions` adds. */
export interface AssignmentOptions {
  role: ServerRole;
  tenant?: string[];
  service?: string;
}

/** Adds the options that give a server role. */
export function assignmentOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--role <role>', 'the server role').choices(SERVER_ROLES).makeOptionMandatory(),
    )
    .option('--tenant <tenant>', "an owner's tenant; may be repeated", repeated)
    .option('--service <name>', 'the one service in which an owner has them (default: all)');
}

export function readAssignment({ role, tenant, service }: AssignmentOptions): RoleAssignment {
  return { role, tenants: tenant, service };
}
