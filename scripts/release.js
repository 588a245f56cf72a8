import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { step } from './steps.js';

/** The latest released commit. */
const RELEASED = '81e186f';

/** Builds the latest release from git's history, once, and gives its folder. */
export async function buildRelease() {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const folder = join(cache, 'beamgate', `release-${RELEASED}`);
  const [archive, done] = [join(folder, 'source.tar'), join(folder, 'built')];
  if (existsSync(done)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await step(`Exporting ${RELEASED}`, ['git', 'archive', '--output', archive, RELEASED]);
  await step('Unpacking it', ['tar', '-xf', archive], { cwd: folder });
  await step('Building it', ['npm', 'ci', '--include=dev', '--no-audit', '--no-fund'], {
    cwd: folder,
  });
  writeFileSync(done, '');
  return folder;
}
