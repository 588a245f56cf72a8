import { groupsCommand } from '../groups.ts';

export default groupsCommand('group', 'analysts', 'alice carol');
