// `beamgate check` alone, for the bundle.

import check from '../commands/check.ts';
import { createProgram } from '../program.ts';
import { run } from '../run.ts';

void run(() => createProgram([check]));
