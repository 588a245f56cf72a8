#!/usr/bin/env node
// The `beamgate` command. Scripts call `check` in loops, where finding and compiling its modules
// would take most of the time. So it is bundled and precompiled, and the build makes this file
// CommonJS, which Node starts sooner.

import { runBundle } from './bundle.ts';

if (process.argv[2] === 'check') runBundle(__dirname, require);
else void import('../main.ts');
