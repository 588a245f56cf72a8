import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';

const FIXTURES = join(import.meta.dirname, 'fixtures');

/** The fixtures' events would otherwise be pruned one day. */
export const AUDIT_DAYS = 3650;

/** The fixtures of each released commit. */
export const RELEASES = readdirSync(FIXTURES)
  .filter((name) => name !== 'README.md')
  .map((commit) => {
    const path = (name: string) => join(FIXTURES, commit, name);
    const json = (name: string) => JSON.parse(readFileSync(path(name), 'utf8'));
    const unzipped = (name: string) => gunzipSync(readFileSync(path(`${name}.gz`)));
    return {
      commit,
      path,
      unzipped,
      tokens: json('tokens.json'),
      answers: json('answers.json'),
      /** Puts the files of its data folder in another. */
      unpack(folder: string, names = ['beamgate.db', 'audit.db', 'secret.key', 'admin.token']) {
        for (const name of names) writeFileSync(join(folder, name), unzipped(`data/${name}`));
      },
    };
  });
