#!/usr/bin/env node
import { loadProgram } from './program.ts';
import { run } from './run.ts';

await run(() => loadProgram(process.argv[2]));
