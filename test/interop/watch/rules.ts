import { join } from 'node:path';
import { parse } from 'yaml';
import { ROOT, read } from '../../docs/pages.ts';

const PATH = 'deploy/chart/monitoring/alerts.yaml';

export const RULES_FILE = join(ROOT, PATH);
export const RULES = parse(read(PATH)).groups.flatMap(({ rules }) => rules);
