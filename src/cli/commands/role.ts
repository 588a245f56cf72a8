import { groupsCommand } from '../groups.ts';

export default groupsCommand('role', 'ingest', 'user:loader group:analysts');
