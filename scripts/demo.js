// npm run demo [-- OPTIONS of `beamgate demo`]

import { join } from 'node:path';
import { ROOT, run } from './steps.js';
import { build } from './targets.js';

await build();
process.exitCode = await run(
  [process.execPath, join(ROOT, 'dist/cli/main.js'), 'demo', ...process.argv.slice(2)],
  // npm runs scripts in the package's root, but paths are meant from where the user stands.
  { cwd: process.env.INIT_CWD },
);
